#include "engine/comparison.hpp"

#include "model/facts/all.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::engine {
namespace {

// A named trait of a machine. One that a report did not look at is not listed, so it never differs.
using Traits = std::vector<std::pair<std::string, std::string>>;

void add_driver_traits(const Facts& facts, Traits& traits) {
  if (const auto* library = facts.find<DriverLibrary>()) {
    const LibraryFile* picked = library->versioned.picked();
    traits.emplace_back("driver library", picked != nullptr ? picked->real_path : "");
  }
  if (const auto* module = facts.find<KernelModule>()) {
    traits.emplace_back("kernel module",
                        module->loaded ? std::string(trim("nvidia " + module->version)) : "");
  }
  if (const auto* driver = facts.find<DriverApi>()) {
    traits.emplace_back("driver's CUDA version",
                        driver->cuda_version ? driver->cuda_version->str() : "");
    Strings gpus;
    for (const Device& device : driver->devices)
      gpus.push_back(formatted("{} (sm_{})", device.name, device.sm));
    traits.emplace_back("GPUs", join(gpus, ", "));
  }
  if (const auto* bus = facts.find<PciBus>())
    traits.emplace_back("GPUs on the PCI bus", std::to_string(bus->gpus.size()));
  if (const auto* nodes = facts.find<DeviceNodes>()) {
    Strings files;
    for (const DeviceNode& node : nodes->nodes)
      files.push_back(node.path + (node.access == NodeAccess::open ? "" : " (closed)"));
    traits.emplace_back("device files", join(files, ", "));
  }
}

void add_build_traits(const Facts& facts, Traits& traits) {
  if (const auto* toolkits = facts.find<Toolkits>()) {
    const Toolkit* active = toolkits->active();
    traits.emplace_back(
        "toolkit",
        active == nullptr
            ? ""
            : formatted("CUDA {} in {}", active->version.value_or(Version{}), active->root));
  }
  if (const auto* host = facts.find<HostCompiler>()) {
    traits.emplace_back("host compiler",
                        host->compiler ? formatted("{} {}, {}", host->compiler->family,
                                                   host->compiler->version, host->compiler->path)
                                       : "");
  }
}

void add_python_traits(const Facts& facts, const Facts& other, Traits& traits) {
  if (const auto* python = facts.find<Interpreter>())
    traits.emplace_back("Python", formatted("{}, {}", python->version, python->path));
  const auto* packages = facts.find<PythonPackages>();
  if (packages == nullptr) return;
  for (const Distribution& each : packages->distributions) {
    if (each.name != "pip") traits.emplace_back("package " + each.name, each.version);
  }
  for (const Distribution& each : other.get<PythonPackages>().value_or({}).distributions) {
    if (packages->named(each.name) == nullptr) traits.emplace_back("package " + each.name, "");
  }
}

// Every job, login and clone has its own value of these.
bool is_noise(std::string_view variable) {
  return starts_with_any(variable, {"SLURM_", "PBS_", "LSB_", "SGE_", "_CONDOR"}) ||
         is_one_of(variable, {"SUDO_USER", "TMPDIR", "MODULEPATH"});
}

void add_variables(const Session& session, const Session& other, Traits& traits) {
  Strings names;
  for (const Session* each : {&session, &other}) {
    for (const auto& [name, value] : each->variables) add_once(names, name);
  }
  for (const std::string& name : names) {
    traits.emplace_back(name,
                        !session.is_set(name)
                            ? ""
                            : (session.value(name).empty() ? "(empty)" : session.value(name)));
  }
  traits.emplace_back("ulimit -v",
                      session.address_limit ? byte_size(*session.address_limit) : "unlimited");
}

Traits traits_of(const Report& report, const Report& other) {
  const Facts& facts = report.record.facts;
  Traits traits;
  add_driver_traits(facts, traits);
  if (const auto* platform = facts.find<Platform>()) {
    traits.emplace_back("kernel", platform->kernel);
    traits.emplace_back("system", formatted("{} {} {}", platform->distribution,
                                            platform->distribution_version, platform->native.cpu));
    traits.emplace_back("container", name_of(platform->container));
  }
  add_build_traits(facts, traits);
  add_python_traits(facts, other.record.facts, traits);
  if (const auto* session = facts.find<Session>())
    add_variables(*session, other.record.facts.get<Session>().value_or({}), traits);
  for (const InspectedFile& file : report.files.value_or(std::vector<InspectedFile>{})) {
    traits.emplace_back(
        "code in " + path::name(file.path),
        formatted("{} {} ({})", join(file.cubins, " "), join(file.ptx, " "), file.reason));
  }
  return traits;
}

// Of two long search paths, only the entries that the other lacks.
void narrow_to_entries(Difference& difference) {
  const Strings a = split(difference.a, ':');
  const Strings b = split(difference.b, ':');
  const auto only_in = [](Strings one, const Strings& other) {
    std::erase_if(one, [&](const std::string& entry) { return has(other, entry); });
    return join(one, ":");
  };
  if (a.empty() || b.empty() || (only_in(a, b).empty() && only_in(b, a).empty())) return;
  difference.what += " (entries not in both)";
  difference.a = only_in(a, b);
  difference.b = only_in(b, a);
}

std::vector<const Finding*> findings_only_in(const Report& report, const Report& other) {
  std::vector<const Finding*> only;
  for (const Finding& finding : report.findings) {
    const bool shared = std::ranges::any_of(other.findings, [&](const Finding& f) {
      return f.cause == finding.cause && f.severity == finding.severity;
    });
    if (!shared && finding.severity != Severity::note) only.push_back(&finding);
  }
  return only;
}

// 2 where a changed finding blames the trait, 1 where its evidence mentions a value of it.
int suspicion(const std::string& what, const Difference& difference,
              const std::vector<const Finding*>& changed) {
  int level = 0;
  for (const Finding* finding : changed) {
    if (std::ranges::any_of(finding->subjects, [&](const Subject& subject) {
          return subject.id == what || "package " + subject.id == what;
        }))
      return 2;
    const std::string evidence = join(finding->evidence, "\n");
    for (const std::string& value : {difference.a, difference.b}) {
      const std::string version = dotted_number_in(value);
      if ((value.size() > 3 && contains(evidence, value)) ||
          (!version.empty() && contains(evidence, version)))
        level = 1;
    }
  }
  return level;
}

}  // namespace

std::vector<Difference> compare(const Report& a, const Report& b) {
  const auto gone = findings_only_in(a, b);
  const auto appeared = findings_only_in(b, a);
  std::vector<const Finding*> changed = appeared;
  append(changed, gone);

  std::vector<std::pair<int, Difference>> ranked;
  const Traits of_b = traits_of(b, a);
  for (const auto& trait : traits_of(a, b)) {
    const std::string& what = trait.first;
    const auto* other = first_where(of_b, [&](const auto& each) { return each.first == what; });
    if (other == nullptr || other->second == trait.second) continue;
    Difference difference{what, trait.second, other->second};
    const int level = suspicion(what, difference, changed);
    if (is_noise(what) && level < 2) continue;
    if (what.ends_with("PATH")) narrow_to_entries(difference);
    ranked.emplace_back(level, difference);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& x, const auto& y) { return x.first > y.first; });

  std::vector<Difference> differences;
  for (auto& [level, difference] : ranked) {
    difference.likely_culprit = level > 0 && level == ranked.front().first;
    differences.push_back(difference);
  }
  const auto after_culprits = std::ranges::count(differences, true, &Difference::likely_culprit);
  std::vector<Difference> verdicts;
  verdicts.reserve(changed.size() + 1);
  for (const Finding* finding : appeared)
    verdicts.push_back(
        {formatted("{} {}", finding->severity, finding->cause), "", finding->summary});
  for (const Finding* finding : gone)
    verdicts.push_back(
        {formatted("{} {}", finding->severity, finding->cause), finding->summary, ""});
  if (a.status != b.status) verdicts.push_back({"status", name_of(a.status), name_of(b.status)});
  differences.insert(differences.begin() + after_culprits, verdicts.begin(), verdicts.end());
  return differences;
}

}  // namespace doctor::engine
