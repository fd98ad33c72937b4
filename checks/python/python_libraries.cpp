#include "checks/binary/linkage.hpp"
#include "checks/fixes/distribution.hpp"
#include "checks/python/install_fixes.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {
namespace {

// Empty where the file is not from the wheel of NVIDIA's that the package uses.
std::string wheel_version(const PythonFacts& facts, const GpuPackage& package,
                          const LibraryFile& file) {
  const knowledge::NvidiaLibrary* library = knowledge::nvidia_library(path::name(file.path));
  if (library == nullptr) return {};
  const std::string stem = "nvidia-" + library->wheel;
  const Distribution* wheel = nullptr;
  if (package.cuda) wheel = facts.packages.named(formatted("{}-cu{}", stem, package.cuda->major));
  if (wheel == nullptr) wheel = facts.packages.named(stem);
  if (wheel == nullptr || !path::is_inside(file.path, wheel->folder)) return {};
  return wheel->version;
}

std::string wheel_requirement(const knowledge::NvidiaLibrary& library, int major) {
  // From CUDA 13 on, the toolkit's own wheels have no suffix.
  if (major < 13 || library.own_releases) return formatted("nvidia-{}-cu{}", library.wheel, major);
  if (library.follows_cuda) return formatted("nvidia-{}=={}.*", library.wheel, major);
  return "nvidia-" + library.wheel;
}

Fix get_library(const PythonFacts& facts, const GpuPackage& package, const std::string& name) {
  if (auto fix = get_windows_library(name)) return *fix;
  const knowledge::NvidiaLibrary* library = knowledge::nvidia_library(name);
  const knowledge::LibrariesFrom source = file_of(package).libraries_from;
  const bool has_wheel = library != nullptr && !library->wheel.empty();
  if (!has_wheel || !package.cuda || source == knowledge::LibrariesFrom::system) {
    return reinstall(facts, package);
  }
  const int major = package.cuda->major;
  if (package.distribution.installer == "conda") {
    const std::string holder = library->in_conda ? library->wheel : "cuda-libraries";
    return conda_install(facts, "Install it into this environment.",
                         formatted("{} cuda-version={}", holder, major), facts.python.prefix);
  }
  if (source == knowledge::LibrariesFrom::dependencies) {
    return install_fitting_build(facts, package);
  }
  return install_module(facts,
                        "Install NVIDIA's wheel of that library. Then run cuda-doctor again.",
                        wheel_requirement(*library, major));
}

Verdict judge_package_libraries(const PythonFacts& facts, const GpuPackage& package) {
  const LinkSubject subject{
      .name = package_name(package),
      .install = [&](const std::string& library) { return get_library(facts, package, library); },
      .own_version = [&](const LibraryFile& file) { return wheel_version(facts, package, file); },
      .package = package.distribution.name};
  Verdict verdict = unread_files(package, package.linkage.unread);
  verdict.findings = linkage_faults(facts, package.linkage, subject);
  if (package.linkage.libraries.empty()) {
    return verdict.add(not_judged(package, "it is not known to link a CUDA library"));
  }
  return verdict.add(pass("it finds its libraries"));
}

Verdict judge_python_libraries(const PythonFacts& facts) {
  return judge_each_package(facts, judge_package_libraries,
                            "each package finds the libraries that it was built for");
}

}  // namespace

Check python_libraries() {
  return {.question = "Would the loader give each package the libraries it was built for?",
          .rule = judge_python_libraries,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter}};
}

}  // namespace doctor::checks
