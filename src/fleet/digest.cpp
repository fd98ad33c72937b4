// The only file that uses RapidJSON's parser. A fleet has thousands of reports, and nlohmann/json
// is slower than jq. No tree is built: the few values that matter are noted as they pass.
#include "fleet/digest.hpp"

#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "output/cut.hpp"
#include "util/credentials.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::fleet {
namespace {

struct GpuSetting {
  std::string_view field;
  std::string_view label;
  std::string_view if_absent;
};

constexpr std::array gpu_settings{
    GpuSetting{"vbios", "VBIOS"}, GpuSetting{"persistence", "persistence mode"},
    GpuSetting{"ecc", "ECC mode"}, GpuSetting{"compute_mode", "compute mode"},
    GpuSetting{"mig_instances", "MIG instances", "off"}};

// All nodes are in memory at once.
std::string bounded(std::string_view text) { return output::cut_to(text, 300); }

double number_in(std::string_view text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::isfinite(number) ? number : 0;
}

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
    path_.back() = {text, size};
    return true;
  }
  bool StartObject() {
    if (is_at({"findings", any})) node_.faults.emplace_back();
    if (is_at({"gpus", any})) node_.gpus.emplace_back();
    if (is_at({"facts", "gpu_status", "value", "gpus", any})) settings_.emplace_back();
    path_.emplace_back();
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
  /// In a path: any element of a list, or any key.
  static constexpr std::string_view any{};

  bool is_at(std::initializer_list<std::string_view> wanted) const {
    const auto fits = [](std::string_view step, std::string_view key) {
      return step.empty() || step == key;
    };
    return path_.size() == wanted.size() && std::ranges::equal(wanted, path_, fits);
  }

  bool take(std::string_view value);
  void take_fact(std::string_view value);
  void take_of_gpu(std::string_view value);
  void add_traits();
  void add_trait(std::string_view name, std::set<std::string_view> values, bool per_model);

  template <class Enum>
  Enum note_if_unknown(std::string_view value) {
    const auto named = enum_from_report<Enum>(value);
    if (!is_known(named)) {
      node_.unknown_values.insert(
          formatted("{}.{} is \"{}\"", path_.front(), path_.back(), bounded(value)));
    }
    return named;
  }

  std::vector<std::string_view> path_;  ///< The keys that lead here; empty ones in a list.
  NodeDigest node_;
  std::string_view schema_version_;
  std::string_view kind_ = "validate";
  std::string_view status_;
  std::string_view driver_version_;
  std::string_view module_version_;
  std::string_view kernel_;
  bool redacted_ = false;
  std::vector<std::array<std::string_view, gpu_settings.size()>> settings_;
};

bool ReportReader::take(std::string_view value) {
  if (path_.empty()) return true;
  const std::string_view part = path_.front();
  if (part == "facts") {
    take_fact(value);
  } else if (part == "gpus") {
    take_of_gpu(value);
  } else if (path_.size() == 1) {
    if (part == "schema_version") schema_version_ = value;
    if (part == "kind") kind_ = value;
    if (part == "status") status_ = value;
    if (part == "host") node_.host = bounded(value);
    if (part == "created") node_.created = bounded(value);
    if (part == "redacted") redacted_ = value == "on";
  } else if (is_at({"findings", any, any})) {
    NodeFault& fault = node_.faults.back();
    if (path_.back() == "cause") fault.cause = bounded(value);
    if (path_.back() == "severity") fault.severity = note_if_unknown<Severity>(value);
    if (path_.back() == "summary") fault.summary = bounded(without_credentials(value));
  } else if (is_at({"checks", any, "status"})) {
    note_if_unknown<CheckStatus>(value);
  } else if (is_at({"capabilities", any, "works"})) {
    note_if_unknown<Works>(value);
  }
  return true;
}

void ReportReader::take_fact(std::string_view value) {
  if (is_at({any, "gpu_status", "value", "driver_version"})) driver_version_ = value;
  if (is_at({any, "kernel_module", "value", "version"})) module_version_ = value;
  if (is_at({any, "platform", "value", "kernel"})) kernel_ = value;
  if (!is_at({any, "gpu_status", "value", "gpus", any, any})) return;
  for (std::size_t i = 0; i < gpu_settings.size(); ++i) {
    if (path_.back() == gpu_settings.at(i).field) settings_.back().at(i) = value;
  }
}

void ReportReader::take_of_gpu(std::string_view value) {
  if (is_at({any, any, "index"})) node_.gpus.back().index = leading_int(value).value_or(0);
  if (is_at({any, any, "name"})) node_.gpus.back().model = bounded(value);
  if (is_at({any, any, "status"})) note_if_unknown<ReportStatus>(value);
  if (!is_at({any, any, "measurements", any})) return;
  for (std::size_t i = 0; i < compared_rates.size(); ++i) {
    if (path_.back() == compared_rates.at(i).field) {
      node_.gpus.back().rates.at(i) = number_in(value);
    }
  }
}

void ReportReader::add_trait(std::string_view name, std::set<std::string_view> values,
                             bool per_model) {
  values.erase("");
  Strings parts;
  for (const std::string_view value : values) parts.push_back(bounded(value));
  if (!parts.empty()) node_.traits.push_back({name, join(parts, " + "), per_model});
}

void ReportReader::add_traits() {
  add_trait("driver", {driver_version_.empty() ? module_version_ : driver_version_}, false);
  add_trait("kernel", {kernel_}, false);
  if (!node_.gpus.empty()) add_trait("GPU count", {std::to_string(node_.gpus.size())}, true);
  std::set<std::string_view> models;
  for (const GpuDigest& gpu : node_.gpus) models.insert(gpu.model);
  add_trait("GPU model", models, true);
  for (std::size_t i = 0; i < gpu_settings.size(); ++i) {
    std::set<std::string_view> values;
    for (const auto& of_gpu : settings_) {
      values.insert(of_gpu.at(i).empty() ? gpu_settings.at(i).if_absent : of_gpu.at(i));
    }
    add_trait(gpu_settings.at(i).label, values, true);
  }
}

Digest ReportReader::finish() {
  if (number_in(schema_version_) > current_schema_version) {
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
  const bool passes =
      node_.verdict == NodeVerdict::healthy || node_.verdict == NodeVerdict::warnings;
  if (passes && !node_.unknown_values.empty()) node_.verdict = NodeVerdict::incomplete;
  if (redacted_ && node_.host == "host") node_.host.clear();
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
