#include "checks/driver/failures.hpp"
#include "checks/fixes/toolkit_fixes.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/targets.hpp"

namespace doctor::checks {
namespace {

std::string range_of(const std::vector<int>& targets) {
  return formatted("sm_{} to sm_{}", std::ranges::min(targets), std::ranges::max(targets));
}

Finding gpu_unsupported(const Machine& machine, const Nvcc& nvcc, const Toolkits& toolkits,
                        const DriverApi& driver, const Device& device,
                        const std::vector<int>& targets) {
  const knowledge::Architecture* known = knowledge::architecture(device.sm);
  const bool too_old = device.sm < std::ranges::min(targets);
  Finding finding(Cause::arch_unsupported_by_toolkit,
                  formatted("this GPU (sm_{}) is too {} for CUDA {}", device.sm,
                            too_old ? "old" : "new", nvcc.version.value_or(Version{})));
  finding.about(SubjectKind::file, nvcc.toolkit.nvcc)
      .because(formatted("{} is sm_{}", gpu_name(device), device.sm))
      .because(formatted("{} compiles for {}", nvcc.toolkit.nvcc, range_of(targets)));
  if (known != nullptr) {
    finding.because(toolkits_for(*known) + " compile for it");
    finding.fix(use_other_toolkit(machine, toolkits, [&](Version other) {
      return known->compiled_by(other) &&
             knowledge::driver_runs(driver.cuda_version.value_or(other), other);
    }));
  }
  // Code for an older GPU of the same major version still runs; only builds that name this one
  // fail.
  return finding.as_warning_if(knowledge::target_for(device.sm, targets).has_value())
      .fix(install_toolkit(machine, knowledge::best_toolkit(driver.cuda_version, device.sm),
                           toolkits.modules));
}

// "8.6+PTX" in torch's list, "86-real" in CMake's, "-arch=sm_86" among nvcc's flags.
std::optional<int> architecture_in(std::string_view variable, std::string_view entry) {
  if (variable == "CUDAARCHS") return leading_int(entry);
  if (variable.starts_with("NVCC_")) {
    if (contains(entry, "/")) return std::nullopt;
    return leading_int(after(entry, contains(entry, "compute_") ? "compute_" : "sm_"));
  }
  const auto capability = Version::parse(entry);
  if (!capability || capability->major >= 100 || capability->minor >= 10) return std::nullopt;
  return 10 * capability->major + capability->minor;
}

std::optional<Finding> setting_unsupported(const Session& session, const std::string& variable,
                                           const std::vector<int>& targets) {
  const bool is_flags = variable.starts_with("NVCC_");
  Strings kept;
  Strings refused;
  for (const std::string& entry : words_of(replace_all(session.value(variable), ";", " "))) {
    const auto sm = architecture_in(variable, entry);
    if (!sm || has(targets, *sm)) {
      kept.push_back(entry);
      continue;
    }
    refused.push_back(entry);
    // The option that this value belongs to goes with it.
    if (is_flags && !entry.starts_with('-') && !kept.empty()) kept.pop_back();
  }
  if (refused.empty()) return std::nullopt;
  return Finding(Cause::arch_unsupported_by_toolkit,
                 formatted("{} names {}, which this nvcc can't compile for", variable,
                           join(refused, ", ")))
      .as_warning_if(!is_flags)
      .about(SubjectKind::variable, variable)
      .because(formatted("{} is {}", variable, session.value(variable)))
      .because("nvcc compiles for " + range_of(targets))
      .fix(set_or_unset("Leave that out.", variable, join(kept, is_flags ? " " : ";")));
}

Verdict judge_toolkit_architectures(const Machine& machine, const Nvcc& nvcc,
                                    const Toolkits& toolkits, const Observed<DriverApi>& driver) {
  const std::vector<int> targets = knowledge::supported_targets(nvcc.architectures, nvcc.version);
  if (targets.empty()) return skip("not checked: this nvcc's targets are not known");
  Verdict verdict;
  std::vector<int> judged = targets;
  std::span<const Device> devices;
  if (driver) devices = driver->devices;
  for (const Device& device : devices) {
    if (device.sm == 0 || has(judged, device.sm)) continue;
    judged.push_back(device.sm);
    verdict.with(gpu_unsupported(machine, nvcc, toolkits, *driver, device, targets));
  }
  for (const char* variable :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "TORCH_CUDA_ARCH_LIST", "CUDAARCHS"}) {
    if (const auto finding = setting_unsupported(machine.session, variable, targets)) {
      verdict.with(*finding);
    }
  }
  if (!verdict.findings.empty()) return verdict;
  return pass("nvcc compiles for {}", range_of(targets));
}

}  // namespace

Check toolkit_architectures() {
  return {.question = "Can the toolkit compile for these GPUs, and for what the settings name?",
          .rule = judge_toolkit_architectures,
          .scope = Scope::build};
}

}  // namespace doctor::checks
