#include "checks/binary/coverage.hpp"
#include "checks/fixes/toolkit_fixes.hpp"
#include "checks/python/python_facts.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

std::optional<Finding> cannot_run(const DriverApi& driver, const GpuPackage& package) {
  if (package.cuda && driver.cuda_version &&
      !knowledge::driver_runs(*driver.cuda_version, *package.cuda)) {
    const auto branch = knowledge::oldest_driver_branch(*package.cuda);
    return Finding(Cause::driver_too_old,
                   formatted("the driver is too old for {}", package_name(package)))
        .because(formatted("it is built for CUDA {}{}", package.cuda->major,
                           branch ? formatted(", which needs driver {} or later", *branch) : ""))
        .because(formatted("the driver supports CUDA up to {}", *driver.cuda_version));
  }
  for (const Device& device : driver.devices) {
    if (device.sm == 0) continue;
    if (auto finding = coverage_fault(package_name(package), package.code_file, package.code,
                                      device.sm, driver.cuda_version)) {
      return finding;
    }
    const knowledge::Architecture* gpu = knowledge::architecture(device.sm);
    if (package.code.empty() && package.cuda && gpu != nullptr && gpu->retired() &&
        gpu->last_toolkit.major < package.cuda->major) {
      return Finding(Cause::no_kernel_image, formatted("{} has no code for this GPU (sm_{})",
                                                       package_name(package), device.sm))
          .because(formatted("it is built for CUDA {}, and {} was the last for {} GPUs",
                             package.cuda->major, gpu->last_toolkit, gpu->family));
    }
  }
  return std::nullopt;
}

Verdict judge_python_gpu_support(const PythonFacts& facts, const PythonPackages& packages,
                                 const DriverApi& driver) {
  if (packages.gpu_packages.empty() || !driver.cuda_version) {
    return skip("not checked: needs a GPU package and the driver");
  }
  Verdict verdict = pass("the driver and the GPU can run each package's build");
  for (const GpuPackage& package : packages.gpu_packages) {
    if (auto finding = cannot_run(driver, package)) {
      verdict.with(finding->about(SubjectKind::package, package.distribution.name)
                       .fix(install_fitting_build(facts, package)));
    }
  }
  return verdict;
}

Verdict judge_python_toolkit(const PythonFacts& facts, const PythonPackages& packages,
                             const Toolkits& toolkits) {
  const Toolkit* active = toolkits.active();
  Verdict verdict = skip("not needed: no package here compiles with nvcc");
  for (const GpuPackage& package : packages.gpu_packages) {
    if (package.framework == Framework::pycuda) {
      const auto* on_path = first_where(toolkits.all, [](const Toolkit& toolkit) {
        return toolkit.found_through(FoundBy::path);
      });
      if (on_path != nullptr) return pass("PyCUDA compiles with {}", on_path->nvcc);
      // The same subjects as toolkit.nvcc-on-path gives, so that the two are one finding.
      Finding finding(Cause::nvcc_not_found,
                      "PyCUDA compiles every kernel with nvcc, which is not on PATH");
      finding.about(SubjectKind::variable, "PATH").because("no folder on PATH holds nvcc");
      if (active == nullptr) {
        return found(
            finding.fix(install_toolkit(facts, fitting_release(facts.driver), toolkits.modules)));
      }
      return found(finding.about(SubjectKind::file, active->nvcc)
                       .because("it is here: " + active->nvcc)
                       .fix(put_first(facts.session, "Put its folder on PATH.", "PATH",
                                      path::parent(active->nvcc))));
    }
    if (package.framework != Framework::torch || !package.cuda || active == nullptr ||
        !active->version) {
      continue;
    }
    // torch asks CUDA_HOME first.
    const auto* home = first_where(toolkits.all, [](const Toolkit& toolkit) {
      return toolkit.version && toolkit.found_through(FoundBy::cuda_home);
    });
    const Toolkit& used = home != nullptr ? *home : *active;
    const int major = package.cuda->major;
    verdict = pass("torch is built for CUDA {}, and builds extensions with {}", *package.cuda,
                   toolkit_name(used));
    if (used.version.value_or(Version{}).major == major) continue;
    verdict.with(
        Finding(
            Cause::framework_toolkit_mismatch,
            formatted("torch runs, but can't build extensions: it is for CUDA {}, and nvcc is {}",
                      *package.cuda, used.version.value_or(Version{})))
            .as(Severity::note)
            .about(SubjectKind::package, "torch")
            .about(SubjectKind::file, used.nvcc)
            .because(formatted("{} would use {}", package_name(package), used.nvcc))
            .fix(use_other_toolkit(facts, toolkits,
                                   [&](Version other) { return other.major == major; }))
            .fix(install_toolkit(facts, package.cuda, toolkits.modules)));
  }
  return verdict;
}

}  // namespace

Check python_gpu_support() {
  return {.question = "Can this driver and GPU run each package's build?",
          .rule = judge_python_gpu_support,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

Check python_toolkit() {
  return {.question = "Do the packages that compile with nvcc find the right one?",
          .rule = judge_python_toolkit,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
