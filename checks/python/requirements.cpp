#include "checks/python/requirements.hpp"

#include "checks/install/install_fixes.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {
namespace {

bool holds_cuda_libraries(const std::string& name) {
  return knowledge::library_in_wheel(name) != nullptr || name.starts_with("cuda-") ||
         cuda_major_in_name(name).has_value();
}

// Some leave NVIDIA's wheels out on purpose, and use the system's libraries.
bool uses_system_libraries(const GpuPackage& package) {
  return std::ranges::any_of(package.linkage.libraries, [&](const LinkedLibrary& library) {
    const knowledge::NvidiaLibrary* known = knowledge::nvidia_library(library.name);
    return known != nullptr && !known->wheel.empty() && library.picked &&
           !path::is_inside(library.picked->path, package.distribution.folder);
  });
}

}  // namespace

bool UnmetRequirement::is_too_old() const {
  return installed != nullptr && requirement.wants_newer_than(installed->version);
}

std::string UnmetRequirement::in_words() const {
  const std::string state = installed != nullptr ? installed->version : "none";
  return formatted("{} requires {}, and {} is installed", user, requirement.str(), state);
}

std::vector<UnmetRequirement> unmet_requirements(const PythonFacts& facts,
                                                 const GpuPackage& package) {
  std::vector<UnmetRequirement> unmet;
  if (package.distribution.installer == "conda" || !facts.packages.unread.empty()) return unmet;
  for (const Distribution& user : facts.packages.distributions) {
    const bool is_part = knowledge::fits_any(user.name, file_of(package).parts);
    if (user.name != package.distribution.name && !is_part) continue;
    for (const Requirement& requirement : user.required()) {
      const Distribution* installed = facts.packages.named(requirement.name);
      if (!holds_cuda_libraries(requirement.name)) continue;
      if (installed != nullptr && requirement.allows(installed->version)) continue;
      unmet.push_back({user.name, requirement, installed});
    }
  }
  return unmet;
}

Fix restore_requirements(const PythonFacts& facts, const std::vector<UnmetRequirement>& unmet) {
  std::vector<PackageWish> wishes;
  for (const UnmetRequirement& each : unmet) {
    if (wishes.empty() || wishes.back().package != each.user) {
      wishes.push_back(
          {.kind = PackageWish::Kind::own_requirements,
           .package = each.user,
           .sentence = formatted("Keep {}, and install what it requires.", each.user)});
    }
    if (each.installed != nullptr) wishes.back().requirements.push_back(each.requirement.str());
  }
  return grant_wishes(facts, wishes);
}

void blame_requirements(Finding& finding, const std::vector<UnmetRequirement>& unmet) {
  Strings absent;
  for (const UnmetRequirement& each : unmet) {
    if (each.installed == nullptr) {
      absent.push_back(each.in_words());
    } else {
      finding.about(SubjectKind::package, each.requirement.name).because(each.in_words());
    }
  }
  if (absent.size() == 1) finding.because(absent.front());
  if (absent.size() > 1) {
    finding.because(
        formatted("{}; {} missing too", absent.front(), counted(absent.size() - 1, "more wheel")));
  }
}

Verdict judge_requirements(const PythonFacts& facts, const GpuPackage& package) {
  const std::vector<UnmetRequirement> unmet = unmet_requirements(facts, package);
  if (unmet.empty()) return {};
  const auto is_absent = [](const UnmetRequirement& each) { return each.installed == nullptr; };
  const UnmetRequirement* worst = first_where(unmet, std::mem_fn(&UnmetRequirement::is_too_old));
  if (worst == nullptr && !uses_system_libraries(package)) worst = first_where(unmet, is_absent);
  // People upgrade NCCL and cuDNN on purpose, and a newer one of the same major version serves.
  const Severity severity = worst != nullptr ? Severity::warning : Severity::note;
  if (worst == nullptr) worst = unmet.data();
  const Cause cause =
      is_absent(*worst) ? Cause::library_not_found : Cause::library_version_conflict;
  Finding finding = about_package(cause, package, worst->in_words()).as(severity);
  blame_requirements(finding, unmet);
  std::erase(finding.evidence, finding.summary);
  return found(finding.fix(restore_requirements(facts, unmet)));
}

}  // namespace doctor::checks
