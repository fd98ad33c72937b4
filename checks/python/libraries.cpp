#include "checks/binary/linkage.hpp"
#include "checks/fixes/distribution.hpp"
#include "checks/python/python_facts.hpp"

namespace doctor::checks {
namespace {

std::string wheel_of_library(std::string_view name) {
  const auto* library = knowledge::nvidia_library(name);
  return library != nullptr ? library->wheel : "";
}

const Distribution* wheel_with(const PythonPackages& packages, std::string_view library,
                               const GpuPackage& package) {
  const std::string stem = formatted("nvidia-{}", wheel_of_library(library));
  const Distribution* for_major =
      packages.named(formatted("{}-cu{}", stem, package.cuda.value_or(Version{}).major));
  return for_major != nullptr ? for_major : packages.named(stem);
}

Fix get_library(const PythonFacts& facts, const GpuPackage& package, const std::string& library) {
  if (auto fix = get_windows_library(library)) return *fix;
  const std::string wheel = wheel_of_library(library);
  if (wheel.empty() || !package.cuda || package.framework == Framework::pycuda) {
    return reinstall(facts, package.distribution);
  }
  const int major = package.cuda->major;
  if (package.distribution.installer == "conda") {
    const bool own_name = is_one_of(wheel, {"cudnn", "nccl", "cuda-nvrtc"});
    return conda_install(
        facts, "Install it into this environment.",
        formatted("{} cuda-version={}", own_name ? wheel : "cuda-libraries", major),
        facts.python.prefix);
  }
  // These name their libraries as dependencies, in the versions that they were built with.
  if (package.framework == Framework::torch || package.framework == Framework::jax ||
      package.framework == Framework::tensorflow) {
    return install_fitting_build(facts, package);
  }
  // From CUDA 13 on, the toolkit's own wheels have no suffix.
  const bool suffixed = major < 13 || is_one_of(wheel, {"cudnn", "nccl", "cusparselt", "nvshmem"});
  const bool follows_cuda = is_one_of(wheel, {"cuda-runtime", "cuda-nvrtc", "cublas", "nvjitlink"});
  return install_modules(
      facts, "Install NVIDIA's wheel of that library. Then run cuda-doctor again.",
      word(facts, formatted("nvidia-{}{}", wheel,
                            suffixed ? formatted("-cu{}", major)
                                     : (follows_cuda ? formatted("=={}.*", major) : ""))));
}

Verdict judge_python_libraries(const PythonFacts& facts, const PythonPackages& packages) {
  if (packages.gpu_packages.empty()) return skip("not checked: no GPU package");
  Verdict verdict = pass("each package finds the libraries that it was built for");
  for (const GpuPackage& package : packages.gpu_packages) {
    const LinkSubject subject{
        package_name(package),
        [&](const std::string& library) { return get_library(facts, package, library); },
        [&](const LibraryFile& file) {
          const Distribution* wheel = wheel_with(packages, path::name(file.path), package);
          return wheel != nullptr && path::is_inside(file.path, wheel->folder) ? wheel->version
                                                                               : "";
        }};
    for (const Finding& finding : linkage_faults(facts, package.linkage, subject)) {
      verdict.with(finding);
    }
  }
  return verdict;
}

}  // namespace

Check python_libraries() {
  return {.question = "Would the loader give each package the libraries it was built for?",
          .rule = judge_python_libraries,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
