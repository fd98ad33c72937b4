// Reports are parsed with RapidJSON here. A fleet has thousands of reports, and nlohmann/json
// is slower than jq. No tree is built: the few values that matter are noted as they pass.
#include "fleet/digest.hpp"

#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "fleet/gpu_readings.hpp"
#include "fleet/load_faults.hpp"
#include "knowledge/credentials.hpp"
#include "output/cut.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::fleet {
namespace {

// All nodes are in memory at once.
std::string bounded(std::string_view text) { return output::cut_to(text, 300); }

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc() || !std::isfinite(number)) return std::nullopt;
  return number;
}

// No verdict rests on these, so a value from a newer release is simply not known.
void note_of_peer(std::string_view key, std::string_view value, PeerRate& peer) {
  constexpr double fastest = 1e6;
  if (key == "gpu") {
    std::from_chars(value.data(), value.data() + value.size(), peer.gpu);
  } else if (key == "path") {
    peer.path = enum_named<PeerPath>(value).value_or(PeerPath::unknown);
  } else if (key == "outcome") {
    peer.outcome = enum_named<PeerOutcome>(value).value_or(PeerOutcome::untested);
  } else if (key == "gb_s") {
    if (const auto rate = number_in(value)) peer.gb_s = std::clamp(*rate, 0.0, fastest);
  }
}

/// The objects and lists of a report that hold values which matter, or lead to them.
enum class Place {
  elsewhere,
  report,
  findings,
  finding,
  evidence,
  finding_checks,
  subjects,
  subject,
  checks,
  check,
  capabilities,
  capability,
  gpus,
  gpu,
  measurements,
  peers,
  peer,
  facts,
  platform,
  kernel_module,
  variables,
  session,
  request,
  validation,
  expected,
  pci_bus,
  pci_gpus,
  pci_gpu,
  gpu_status,
  managed_gpus,
  managed_gpu,
  unread,
  gpu_failure,
  nvlinks,
  nvlink
};

struct Way {
  Place from;
  std::string_view key;  ///< Empty for any key, and in a list.
  Place to;
};

// The ways that a report takes most often come first.
constexpr auto ways = std::to_array<Way>({{Place::nvlinks, "", Place::nvlink},
                                          {Place::peers, "", Place::peer},
                                          {Place::managed_gpu, "nvlinks", Place::nvlinks},
                                          {Place::managed_gpu, "unread", Place::unread},
                                          {Place::managed_gpu, "failure", Place::gpu_failure},
                                          {Place::report, "findings", Place::findings},
                                          {Place::findings, "", Place::finding},
                                          {Place::finding, "subjects", Place::subjects},
                                          {Place::subjects, "", Place::subject},
                                          {Place::report, "checks", Place::checks},
                                          {Place::checks, "", Place::check},
                                          {Place::report, "capabilities", Place::capabilities},
                                          {Place::capabilities, "", Place::capability},
                                          {Place::report, "gpus", Place::gpus},
                                          {Place::gpus, "", Place::gpu},
                                          {Place::gpu, "measurements", Place::measurements},
                                          {Place::gpu, "peers", Place::peers},
                                          {Place::report, "facts", Place::facts},
                                          {Place::facts, "platform", Place::platform},
                                          {Place::facts, "kernel_module", Place::kernel_module},
                                          {Place::facts, "session", Place::session},
                                          {Place::session, "variables", Place::variables},
                                          {Place::facts, "request", Place::request},
                                          {Place::request, "validation", Place::validation},
                                          {Place::validation, "expect", Place::expected},
                                          {Place::facts, "pci_bus", Place::pci_bus},
                                          {Place::pci_bus, "gpus", Place::pci_gpus},
                                          {Place::pci_gpus, "", Place::pci_gpu},
                                          {Place::facts, "gpu_status", Place::gpu_status},
                                          {Place::gpu_status, "gpus", Place::managed_gpus},
                                          {Place::managed_gpus, "", Place::managed_gpu},
                                          {Place::finding, "evidence", Place::evidence},
                                          {Place::finding, "checks", Place::finding_checks}});

/// Gets each value as text, which lies in the report's own buffer.
class ReportReader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ReportReader> {
 public:
  // RapidJSON names these functions.
  bool String(const char* text, unsigned size, bool) { return take({text, size}); }
  bool Bool(bool value) { return take(value ? "on" : "off"); }
  bool RawNumber(const char* text, unsigned size, bool) {
    std::string_view number(text, size);
    // Tools that pass JSON through doubles write 3 as 3.0.
    if (number.ends_with(".0")) number.remove_suffix(2);
    return take(number);
  }
  bool Key(const char* text, unsigned size, bool) {
    path_.back().key = {text, size};
    return true;
  }
  bool StartObject() {
    const Place place = place_at_path();
    start(place);
    path_.push_back({place});
    constexpr std::size_t deepest = 64;
    return path_.size() <= deepest;
  }
  bool EndObject(unsigned) {
    path_.pop_back();
    return true;
  }
  bool StartArray() { return StartObject(); }
  bool EndArray(unsigned count) { return EndObject(count); }

  Digest finish();

 private:
  struct Step {
    Place place;
    std::string_view key;  ///< Of the member that is being read. Empty in a list.
  };

  bool take(std::string_view value) {
    if (!path_.empty() && path_.back().place != Place::elsewhere) note(path_.back(), value);
    return true;
  }

  /// A finding's subject. It is matched at the end, as the GPUs may follow the findings.
  struct Blamed {
    std::size_t fault = 0;
    std::string_view kind;
    std::string_view id;
    std::string_view serial;
  };

  struct CheckSeen {
    std::string_view id;
    std::string_view summary;
    bool is_undecided = false;
  };

  Place place_at_path() const;
  void start(Place place);
  void note(const Step& step, std::string_view value);
  void note_of_report(std::string_view key, std::string_view value);
  void note_of_finding(std::string_view key, std::string_view value);
  void note_evidence(std::string_view line);
  void note_of_check(std::string_view key, std::string_view value);
  void note_of_gpu(std::string_view key, std::string_view value);
  void note_rate(std::string_view key, std::string_view value);
  void add_readings();
  void add_subjects();
  std::string why_undecided() const;
  void add_traits();
  void add_trait(std::string_view name, std::string_view value, bool per_model);

  template <class Enum>
  Enum note_if_unknown(std::string_view value) {
    const auto named = enum_from_report<Enum>(value);
    if (!is_known(named)) {
      node_.unknown_values.insert(
          formatted("{}.{} is \"{}\"", path_.front().key, path_.back().key, bounded(value)));
    }
    return named;
  }

  std::vector<Step> path_;
  NodeDigest node_;
  std::string_view schema_version_;
  std::string_view kind_ = "validate";
  std::string_view status_;
  std::string_view driver_version_;
  std::string_view module_version_;
  std::string_view kernel_;
  bool redacted_ = false;
  bool in_job_ = false;
  std::ptrdiff_t gpus_on_bus_ = 0;
  int gpus_expected_ = -1;
  std::vector<GpuReadings> readings_;
  std::vector<Blamed> blamed_;
  std::vector<CheckSeen> checks_;  ///< Those that are undecided, and the one being read.
};

Place ReportReader::place_at_path() const {
  if (path_.empty()) return Place::report;
  const Step& last = path_.back();
  if (last.place == Place::elsewhere) return Place::elsewhere;
  // Each fact is wrapped in a "value".
  const bool is_in_fact = path_.size() == 3 && path_[1].place == Place::facts;
  if (is_in_fact) return last.key == "value" ? last.place : Place::elsewhere;
  for (const Way& way : ways) {
    if (way.from == last.place && (way.key.empty() || way.key == last.key)) return way.to;
  }
  return Place::elsewhere;
}

void ReportReader::start(Place place) {
  constexpr std::size_t usual_peers = 7;
  switch (place) {
    case Place::finding: node_.faults.emplace_back(); break;
    case Place::subject: blamed_.push_back({node_.faults.size() - 1}); break;
    case Place::check:
      if (!checks_.empty() && !checks_.back().is_undecided) checks_.pop_back();
      checks_.emplace_back();
      break;
    case Place::gpu: node_.gpus.emplace_back(); break;
    case Place::peers: node_.gpus.back().peers.reserve(usual_peers); break;
    case Place::peer: node_.gpus.back().peers.emplace_back(); break;
    case Place::pci_gpu: ++gpus_on_bus_; break;
    case Place::managed_gpu: readings_.emplace_back(); break;
    case Place::gpu_failure: readings_.back().note_failure(); break;
    case Place::nvlink: readings_.back().start_nvlink(); break;
    default: break;
  }
}

void ReportReader::note(const Step& step, std::string_view value) {
  const auto& [place, key] = step;
  switch (place) {
    case Place::report: return note_of_report(key, value);
    case Place::finding: return note_of_finding(key, value);
    case Place::evidence: return note_evidence(value);
    case Place::finding_checks: return note_load_tests(value, node_.faults.back());
    case Place::check: return note_of_check(key, value);
    case Place::gpu: return note_of_gpu(key, value);
    case Place::measurements: return note_rate(key, value);
    case Place::peer: return note_of_peer(key, value, node_.gpus.back().peers.back());
    case Place::managed_gpu: return readings_.back().note(key, value);
    case Place::unread: return readings_.back().note_unread(value);
    case Place::nvlink: return readings_.back().note_of_nvlink(key, value);
    default: break;
  }
  if (place == Place::subject && key == "kind") blamed_.back().kind = value;
  if (place == Place::subject && key == "id") blamed_.back().id = value;
  if (place == Place::subject && key == "serial") blamed_.back().serial = value;
  if (place == Place::capability && key == "works") note_if_unknown<Works>(value);
  if (place == Place::platform && key == "kernel") kernel_ = value;
  if (place == Place::kernel_module && key == "version") module_version_ = value;
  if (place == Place::gpu_status && key == "driver_version") driver_version_ = value;
  if (place == Place::expected && key == "gpus") gpus_expected_ = leading_int(value).value_or(-1);
  if (place == Place::pci_gpu && key == "answers" && value == "off") --gpus_on_bus_;
  if (place == Place::variables) in_job_ |= key.ends_with("_JOB_ID") || key.ends_with("_JOBID");
}

void ReportReader::note_of_report(std::string_view key, std::string_view value) {
  if (key == "schema_version") schema_version_ = value;
  if (key == "kind") kind_ = value;
  if (key == "status") status_ = value;
  if (key == "host") node_.host = bounded(value);
  if (key == "created") node_.created = bounded(value);
  if (key == "redacted") redacted_ = value == "on";
}

void ReportReader::note_of_finding(std::string_view key, std::string_view value) {
  NodeFault& fault = node_.faults.back();
  if (key == "cause") fault.cause = bounded(value);
  if (key == "severity") fault.severity = note_if_unknown<Severity>(value);
  if (key == "summary") fault.summary.insert(0, bounded(knowledge::without_credentials(value)));
  if (key == "action") fault.action = enum_from_report<Action>(bounded(value));
}

// A finding may hold several faults. Its summary is the first one's, and its action the gravest
// one's, so the words of the others must go with it.
void ReportReader::note_evidence(std::string_view line) {
  constexpr std::size_t longest_summary = 1000;
  std::string& summary = node_.faults.back().summary;
  if (!line.starts_with("also: ") || summary.size() > longest_summary) return;
  summary += "; " + bounded(knowledge::without_credentials(line));
}

void ReportReader::note_of_check(std::string_view key, std::string_view value) {
  CheckSeen& check = checks_.back();
  if (key == "id") check.id = value;
  if (key == "summary") check.summary = value;
  if (key == "status") {
    check.is_undecided = note_if_unknown<CheckStatus>(value) == CheckStatus::error;
  }
}

void ReportReader::note_of_gpu(std::string_view key, std::string_view value) {
  GpuDigest& gpu = node_.gpus.back();
  if (key == "index") gpu.index = leading_int(value).value_or(0);
  if (key == "name") gpu.model = bounded(value);
  if (key == "uuid") gpu.uuid = bounded(value);
  if (key == "pci") gpu.pci = bounded(value);
  if (key == "serial") gpu.serial = bounded(value);
  if (key == "status") note_if_unknown<ReportStatus>(value);
  if (key == "uuid" && value.starts_with("MIG-")) gpu.has_mig_on = true;
}

void ReportReader::note_rate(std::string_view key, std::string_view value) {
  const std::vector<ComparedRate>& rates = compared_rates();
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (key != rates[i].field) continue;
    const std::optional<double> rate = number_in(value);
    GpuDigest& gpu = node_.gpus.back();
    gpu.measured[i] = rate.has_value();
    gpu.rates.at(i) = std::max(0.0, rate.value_or(0));
  }
}

void ReportReader::add_readings() {
  std::vector<GpuDigest>& gpus = node_.gpus;
  // Both lists are in NVML's order, but `gpus` also has those that only CUDA knows.
  const bool are_alike = readings_.size() == gpus.size();
  for (std::size_t place = 0; place < gpus.size(); ++place) {
    const auto is_its_own = [&](const GpuReadings& each) {
      return each.index() == gpus[place].index;
    };
    GpuReadings* own = are_alike ? &readings_[place] : first_where(readings_, is_its_own);
    if (own != nullptr) own->add_to(node_, place);
  }
  // A job or a container sees the whole bus, and only its own GPUs.
  const auto seen = std::max(std::ssize(gpus), std::ssize(readings_));
  node_.sees_all_gpus = in_job_ ? gpus_on_bus_ == seen : gpus_on_bus_ <= seen;
  node_.has_expected_gpus = gpus_expected_ == std::ssize(gpus);
}

void ReportReader::add_subjects() {
  for (const Blamed& subject : blamed_) {
    if (subject.kind != "gpu") continue;
    const GpuId id = GpuId::from_text(bounded(subject.id));
    const auto is_blamed = [&](const GpuDigest& gpu) {
      return subject.id == gpu.uuid || id.is_same_gpu(GpuId(gpu.pci, gpu.index));
    };
    NodeFault& fault = node_.faults.at(subject.fault);
    FleetPart part{.serial = bounded(subject.serial)};
    if (GpuDigest* gpu = first_where(node_.gpus, is_blamed)) {
      if (gpu->serial.empty()) gpu->serial = part.serial;
      fault.gpus.push_back(static_cast<std::size_t>(gpu - node_.gpus.data()));
      continue;
    }
    if (contains(subject.id, ':')) part.pci = id.str();
    if (all_digits(subject.id)) part.gpu = leading_int(subject.id);
    fault.absent_gpus.push_back(part);
  }
}

std::string ReportReader::why_undecided() const {
  const auto count = std::ranges::count(checks_, true, &CheckSeen::is_undecided);
  if (count == 0) return "its report is incomplete, and no check says why";
  const CheckSeen& first = checks_.front();
  std::string why = formatted("{}: {}", bounded(first.id),
                              bounded(knowledge::without_credentials(first.summary)));
  if (count > 1) why += formatted(" (and {} more)", count - 1);
  return why;
}

void ReportReader::add_trait(std::string_view name, std::string_view value, bool per_model) {
  if (!value.empty()) node_.traits.push_back({name, bounded(value), per_model});
}

void ReportReader::add_traits() {
  add_trait("driver", driver_version_.empty() ? module_version_ : driver_version_, false);
  add_trait("kernel", kernel_, false);
  std::set<std::string_view> models;
  for (const GpuDigest& gpu : node_.gpus) models.insert(gpu.model);
  models.erase("");
  add_trait("GPU model", join(Strings(models.begin(), models.end()), " + "), true);
}

Digest ReportReader::finish() {
  if (number_in(schema_version_).value_or(0) > current_schema_version) {
    throw InputError("its schema is newer than this cuda-doctor reads");
  }
  // Other programs' logs have a "status" too.
  const bool has_envelope = !schema_version_.empty() && !status_.empty();
  if (!has_envelope && !enum_named<NodeVerdict>(status_)) {
    throw InputError("it is not a cuda-doctor report");
  }
  node_.verdict = enum_from_report<NodeVerdict>(bounded(status_));
  if (!is_known(node_.verdict)) {
    node_.unknown_values.insert(formatted("status is \"{}\"", node_.verdict));
  }
  if (node_.verdict == NodeVerdict::incomplete) node_.doubt = why_undecided();
  if (!node_.unknown_values.empty()) node_.withhold_pass();
  add_readings();
  if (redacted_ && node_.host == "host") {
    node_.host.clear();
    // Its serials and UUIDs are mere numbers, which can't follow a GPU from report to report.
    for (GpuDigest& gpu : node_.gpus) gpu.counters_read = 0;
  }
  add_subjects();
  std::erase_if(node_.faults,
                [](const NodeFault& each) { return each.severity == Severity::note; });
  add_traits();
  return {enum_from_report<ReportKind>(bounded(kind_)), std::move(node_)};
}

}  // namespace

Digest digest_report(std::string& json) {
  constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  ReportReader reader;
  rapidjson::InsituStringStream stream(json.data());
  if (rapidjson::Reader().Parse<flags>(stream, reader).IsError()) {
    throw InputError("its JSON is truncated or damaged");
  }
  return reader.finish();
}

}  // namespace doctor::fleet
