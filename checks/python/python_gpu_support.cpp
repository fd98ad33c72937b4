#include <algorithm>

#include "checks/binary/coverage.hpp"
#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/install/install_fixes.hpp"
#include "checks/python/gpu_support.hpp"
#include "knowledge/builds.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

Finding too_new_for_driver(const GpuPackage& package, Version built_for, Version driver) {
  std::string evidence = formatted("it is built for CUDA {}", built_for.major);
  if (const auto branch = knowledge::oldest_driver_branch(built_for)) {
    evidence += formatted(", which needs driver {} or later", *branch);
  }
  return Finding(Cause::driver_too_old,
                 formatted("the driver is too old for {}", package_name(package)))
      .because(evidence)
      .because(formatted("the driver supports CUDA up to {}", driver));
}

Finding without_code(const GpuPackage& package, int sm) {
  return {Cause::no_kernel_image,
          formatted("{} has no code for this GPU (sm_{})", package_name(package), sm)};
}

// For a package whose GPU code was not read.
Verdict judge_by_cuda_version(const GpuPackage& package, Version built_for, int sm) {
  const knowledge::Build* wheel = nullptr;
  if (package.framework == "torch") wheel = knowledge::torch_wheel(package.distribution.version);
  const knowledge::Architecture* gpu = knowledge::architecture(sm);
  if (wheel != nullptr && gpu != nullptr && !wheel->has_code_for(sm)) {
    return found(without_code(package, sm)
                     .because(formatted("that wheel is built for sm_{} to sm_{}", wheel->sm.front(),
                                        wheel->sm.back())));
  }
  if (gpu == nullptr || gpu->first_toolkit.major > built_for.major) {
    return not_judged(package, formatted("it may have no code for sm_{}", sm));
  }
  if (!gpu->retired() || gpu->last_toolkit.major >= built_for.major) return pass("it can run");
  return found(without_code(package, sm)
                   .because(formatted("it is built for CUDA {}, and {} was the last for {} GPUs",
                                      built_for.major, gpu->last_toolkit, gpu->family)));
}

Verdict judge_on_gpu(const GpuPackage& package, const DriverApi& driver, const Device& device) {
  if (device.sm == 0) return cannot_tell("the architecture of GPU {} is not known", device.index);
  if (package.oldest_sm > device.sm) {
    return found(without_code(package, device.sm)
                     .because(formatted("it needs sm_{} or later", package.oldest_sm.value_or(0))));
  }
  if (package.code.empty()) {
    if (package.cuda) return judge_by_cuda_version(package, *package.cuda, device.sm);
    return not_judged(package, "its CUDA version and GPU code are not known");
  }
  const auto fault = coverage_fault(package_name(package), package.code_file, package.code,
                                    device.sm, driver.cuda_version);
  // It may have one binary for each kind of GPU.
  const auto serves_it = [&](const GpuCode& code) {
    return coverage_of(code, device.sm, driver.cuda_version).verdict != CodeVerdict::none;
  };
  if (!fault) return pass("it can run");
  if (std::ranges::none_of(package.other_code, serves_it)) return found(*fault);
  return not_judged(package, formatted("only a part of it has code for sm_{}", device.sm));
}

Verdict judge_on_each_gpu(const GpuPackage& package, const DriverApi& driver) {
  const auto& devices = driver.devices;
  if (devices.empty()) return skip("not checked: needs a GPU");
  const bool alike =
      std::ranges::count(devices, devices.front().sm, &Device::sm) == std::ssize(devices);
  Verdict all;
  for (const Device& device : devices) {
    Verdict one = judge_on_gpu(package, driver, device);
    // Where the GPUs differ, a finding says which of them it is about.
    if (!alike) {
      for (Finding& finding : one.findings) finding.about(device.id());
    }
    add_gpu_verdict(all, one);
  }
  return all;
}

Verdict judge_python_gpu_support(const PythonFacts& facts, const DriverApi& driver) {
  if (facts.packages.gpu_packages.empty() || !driver.cuda_version) {
    return skip("not checked: needs a GPU package and the driver");
  }
  return judge_each_package(facts, judge_package_support,
                            "the driver and the GPU can run each package's build");
}

}  // namespace

Verdict judge_package_support(const PythonFacts& facts, const GpuPackage& package) {
  if (!package.gpu_build) return not_judged(package, "it is a build without CUDA");
  const auto supported = facts.driver->cuda_version;
  Verdict verdict;
  if (package.cuda && supported && !knowledge::driver_runs(*supported, *package.cuda)) {
    verdict.with(too_new_for_driver(package, *package.cuda, *supported));
  } else {
    verdict.add(judge_on_each_gpu(package, *facts.driver));
  }
  for (Finding& finding : verdict.findings) {
    finding.about(SubjectKind::package, package.distribution.name)
        .as_warning_if(package.need == PartNeed::optional || file_of(package).serves_others)
        .fix(install_fitting_build(facts, package.distribution.name));
    if (finding.is(Cause::no_kernel_image)) continue;
    finding.fix(advise("Keep the package, and install a newer driver. This says which:",
                       {"cuda-doctor advise driver"}));
  }
  return verdict;
}

Check python_gpu_support() {
  return {.question = "Can this driver and GPU run each package's build?",
          .rule = judge_python_gpu_support,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
