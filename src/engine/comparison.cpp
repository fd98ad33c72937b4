#include "engine/comparison.hpp"

#include <algorithm>
#include <functional>

#include "engine/needed_record.hpp"
#include "model/facts/all.hpp"
#include "model/unknown_values.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::engine {
namespace {

/// A trait of a machine. One that a report did not look at is not listed, so it never differs.
struct Trait {
  std::string name;
  std::string value;       ///< Empty where the machine lacks it.
  std::string subject_id;  ///< What a finding that blames it would call it.
};
using Traits = std::vector<Trait>;

void add_driver_traits(const Facts& facts, Traits& traits) {
  if (const auto* library = facts.find<DriverLibrary>()) {
    traits.push_back({"driver library"});
    if (const auto* picked = library->versioned.picked()) traits.back().value = picked->real_path;
  }
  if (const auto* module = facts.find<KernelModule>()) {
    traits.push_back({"kernel module"});
    if (module->loaded) traits.back().value = trim("nvidia " + module->version);
  }
  if (const auto* driver = facts.find<DriverApi>()) {
    traits.push_back({"driver's CUDA version"});
    if (driver->cuda_version) traits.back().value = driver->cuda_version->str();
    Strings gpus;
    for (const Device& gpu : driver->devices) {
      gpus.push_back(formatted("{} (sm_{})", gpu.name, gpu.sm));
    }
    traits.push_back({"GPUs", join(gpus, ", ")});
  }
  if (const auto* bus = facts.find<PciBus>()) {
    traits.push_back({"GPUs on the PCI bus", std::to_string(bus->gpus.size())});
  }
  if (const auto* nodes = facts.find<DeviceNodes>()) {
    Strings files;
    for (const DeviceNode& node : nodes->nodes) {
      files.push_back(node.path);
      if (node.access != NodeAccess::open) files.back() += " (closed)";
    }
    traits.push_back({"device files", join(files, ", ")});
  }
}

void add_system_traits(const Platform& platform, Traits& traits) {
  traits.push_back({"kernel", platform.kernel});
  traits.push_back({"system", formatted("{} {} {}", platform.distribution,
                                        platform.distribution_version, platform.native.cpu)});
  traits.push_back({"container", name_of(platform.container)});
}

void add_build_traits(const Facts& facts, Traits& traits) {
  if (const auto* toolkits = facts.find<Toolkits>()) {
    traits.push_back({"toolkit"});
    if (const Toolkit* active = toolkits->active()) {
      const Version version = active->version.value_or(Version{});
      traits.back().value = formatted("CUDA {} in {}", version, active->root);
    }
  }
  if (const auto* host = facts.find<HostCompiler>()) {
    traits.push_back({"host compiler"});
    if (const auto& found = host->compiler) {
      traits.back().value = formatted("{} {}, {}", found->family, found->version, found->path);
    }
  }
}

void add_python_traits(const Facts& facts, const Facts& other, Traits& traits) {
  if (const auto* python = facts.find<Interpreter>()) {
    traits.push_back({"Python", formatted("{}, {}", python->version, python->path)});
  }
  const auto* packages = facts.find<PythonPackages>();
  if (packages == nullptr) return;
  for (const Distribution& each : packages->distributions) {
    if (each.name != "pip") traits.push_back({"package " + each.name, each.version, each.name});
  }
  for (const Distribution& each : other.get<PythonPackages>().value_or({}).distributions) {
    if (packages->named(each.name) != nullptr) continue;
    traits.push_back({"package " + each.name, "", each.name});
  }
}

void add_variables(const Session& session, const Session& other, Traits& traits) {
  for (const auto& [name, value] : session.variables) {
    traits.push_back({name, value.empty() ? "(empty)" : value, name});
  }
  for (const auto& [name, value] : other.variables) {
    if (!session.is_set(name)) traits.push_back({name, "", name});
  }
  traits.push_back({"ulimit -v", "unlimited", "ulimit -v"});
  if (session.address_limit) traits.back().value = byte_size(*session.address_limit);
}

Traits traits_of(const Report& report, const Report& other) {
  const Facts& facts = report.record.facts;
  Traits traits;
  add_driver_traits(facts, traits);
  if (const auto* platform = facts.find<Platform>()) add_system_traits(*platform, traits);
  add_build_traits(facts, traits);
  add_python_traits(facts, other.record.facts, traits);
  if (const auto* session = facts.find<Session>()) {
    add_variables(*session, other.record.facts.get<Session>().value_or({}), traits);
  }
  for (const InspectedFile& file : report.files.value_or(std::vector<InspectedFile>{})) {
    if (!left_out_of(report, "files").empty()) break;
    const std::string code =
        formatted("{} {} ({})", join(file.cubins, " "), join(file.ptx, " "), file.reason);
    traits.push_back({"code in " + path::name(file.path), code});
  }
  if (!report.left_out) {
    traits.push_back({"values not known to this release", join(unknown_values(report), "; ")});
  }
  return traits;
}

// Every job, login and clone has its own value of these.
bool is_noise(std::string_view variable) {
  return starts_with_any(variable, {"SLURM_", "PBS_", "LSB_", "SGE_", "_CONDOR"}) ||
         is_one_of(variable, {"SUDO_USER", "TMPDIR", "MODULEPATH"});
}

std::string entries_only_in(const std::string& search_path, const std::string& other) {
  Strings entries = split(search_path, ':');
  const Strings others = split(other, ':');
  std::erase_if(entries, [&](const std::string& entry) { return has(others, entry); });
  return join(entries, ":");
}

// Of two long search paths, only the entries that the other lacks.
void narrow_to_entries(Difference& difference) {
  if (difference.a.empty() || difference.b.empty()) return;
  const std::string a = entries_only_in(difference.a, difference.b);
  const std::string b = entries_only_in(difference.b, difference.a);
  if (!a.empty() || !b.empty()) difference = {difference.what + " (entries not in both)", a, b};
}

bool lacks_findings(const Report& report) {
  const LeftOut lost = left_out_of(report, "findings");
  return lost.contains("findings") || lost.contains("findings.cause");
}

// Each finding of the other report cancels one of this one's, so a second faulty GPU is news.
// Equal subjects pair up first, but two machines may have other names for theirs.
std::vector<Finding> findings_only_in(const Report& report, const Report& other) {
  if (lacks_findings(report) || lacks_findings(other)) return {};
  std::vector<Finding> own = report.findings;
  std::vector<Finding> others = other.findings;
  for (const bool by_subject : {true, false}) {
    std::vector<Finding> unpaired;
    for (const Finding& finding : own) {
      const auto twin = std::ranges::find_if(others, [&](const Finding& each) {
        if (by_subject && each.subjects != finding.subjects) return false;
        return each.cause == finding.cause && each.severity == finding.severity;
      });
      if (twin != others.end()) {
        others.erase(twin);
      } else if (finding.severity != Severity::note) {
        unpaired.push_back(finding);
      }
    }
    own = unpaired;
  }
  return own;
}

/// What the findings that changed say of a trait.
enum class Suspicion { none, mentioned, blamed };

bool mentions(const Finding& finding, const std::string& value) {
  const std::string evidence = join(finding.evidence, "\n");
  if (value.size() > 3 && contains(evidence, value)) return true;
  const std::string version = dotted_number_in(value);
  return !version.empty() && contains(evidence, version);
}

Suspicion suspicion_of(const Trait& a, const Trait& b, const std::vector<Finding>& changed) {
  Suspicion suspicion = Suspicion::none;
  for (const Finding& finding : changed) {
    for (const Subject& subject : finding.subjects) {
      if (!subject.id.empty() && subject.id == a.subject_id) return Suspicion::blamed;
    }
    if (mentions(finding, a.value) || mentions(finding, b.value)) suspicion = Suspicion::mentioned;
  }
  return suspicion;
}

struct Suspect {
  Suspicion suspicion;
  Difference difference;
};

/// The likeliest culprit first.
std::vector<Suspect> suspects_of(const Report& a, const Report& b,
                                 const std::vector<Finding>& changed) {
  std::vector<Suspect> suspects;
  Traits of_b = traits_of(b, a);
  for (const Trait& trait : traits_of(a, b)) {
    const auto other = std::ranges::find(of_b, trait.name, &Trait::name);
    if (other == of_b.end()) continue;
    // Two files can have one name. Each is compared once.
    other->name.clear();
    if (other->value == trait.value) continue;
    const bool is_cut = is_cut_short(trait.value) || is_cut_short(other->value);
    if (is_cut && !trait.value.empty() && !other->value.empty()) continue;
    const Suspicion suspicion = suspicion_of(trait, *other, changed);
    if (is_noise(trait.name) && suspicion != Suspicion::blamed) continue;
    // What a report has left out may be the same.
    const bool is_partly_known = contains(trait.value + other->value, not_needed_mark);
    const bool both_have_it = !trait.value.empty() && !other->value.empty();
    if (is_partly_known && both_have_it && suspicion == Suspicion::none) continue;
    suspects.push_back({suspicion, {trait.name, trait.value, other->value}});
    if (trait.name.ends_with("PATH")) narrow_to_entries(suspects.back().difference);
  }
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::suspicion);
  return suspects;
}

}  // namespace

LeftOut not_comparable(const Report& report) {
  LeftOut lost = left_out_of(report, "facts");
  std::erase_if(lost, [](const auto& each) {
    const std::string_view fact = after(each.first, ".");
    return !has(compared_facts, fact) && fact != "session.variables";
  });
  lost.merge(left_out_of(report, "files"));
  if (lacks_findings(report)) lost.merge(left_out_of(report, "findings"));
  return lost;
}

std::vector<Difference> compare(const Report& a, const Report& b) {
  const std::vector<Finding> gone = findings_only_in(a, b);
  const std::vector<Finding> appeared = findings_only_in(b, a);
  std::vector<Finding> changed = appeared;
  append(changed, gone);

  std::vector<Difference> differences;
  std::vector<Difference> lesser;
  const std::vector<Suspect> suspects = suspects_of(a, b, changed);
  for (const auto& [suspicion, difference] : suspects) {
    if (suspicion == Suspicion::none || suspicion != suspects.front().suspicion) {
      lesser.push_back(difference);
    } else {
      differences.emplace_back(difference).likely_culprit = true;
    }
  }
  const auto title = [](const Finding& each) {
    return formatted("{} {}", each.severity, each.cause);
  };
  const auto words = [](const Finding& each) { return or_else(each.summary, "(no summary)"); };
  for (const Finding& each : appeared) differences.push_back({title(each), "", words(each)});
  for (const Finding& each : gone) differences.push_back({title(each), words(each), ""});
  if (a.status != b.status) differences.push_back({"status", name_of(a.status), name_of(b.status)});
  append(differences, lesser);
  return differences;
}

}  // namespace doctor::engine
