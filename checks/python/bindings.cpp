#include "checks/fixes/distribution.hpp"
#include "checks/python/python_facts.hpp"

namespace doctor::checks {
namespace {

std::optional<Finding> built_for_another(const PythonFacts& facts, const Interpreter& python,
                                         const GpuPackage& package) {
  const Fix reinstalling = reinstall(facts, package.distribution);
  const auto about_package = [&](Cause cause, const std::string& summary) {
    return Finding(cause, summary)
        .about(SubjectKind::package, package.distribution.name)
        .about(SubjectKind::file, package.extension);
  };
  if (package.extension_kind.differs_from(python.kind)) {
    return about_package(Cause::bitness_mismatch,
                         formatted("{} is {}, and Python is {}", package_name(package),
                                   package.extension_kind, python.kind))
        .because(formatted("{} is {}", package.extension, package.extension_kind))
        .fix(reinstalling);
  }
  const std::string summary =
      formatted("{} was built for another Python than {}", package_name(package), python.version);
  if (contains_any(path::name(package.extension), {".cpython-", ".cp3"}) &&
      !package.extension.ends_with(python.extension_suffix)) {
    return about_package(Cause::python_binding_mismatch, summary)
        .because("its compiled module is " + package.extension)
        .because(
            formatted("{} loads only those that end in {}", python.path, python.extension_suffix))
        .fix(reinstalling);
  }
  for (const LinkedLibrary& library : package.linkage.libraries) {
    const auto digits = leading_int(after(library.name, "boost_python"));
    if (digits && *digits > 9 &&
        std::to_string(*digits) != formatted("{}{}", python.version.major, python.version.minor)) {
      return about_package(Cause::python_binding_mismatch, summary)
          .because(formatted("{} is linked to {}", package.extension, library.name))
          .fix(reinstalling);
    }
  }
  return std::nullopt;
}

void judge_parts(const PythonFacts& facts, const Interpreter& python, const GpuPackage& package,
                 Verdict& verdict) {
  for (const std::string& module : package.missing_modules) {
    // PyCUDA needs Mako only for its reductions and scans.
    verdict.with(
        Finding(Cause::python_module_missing, formatted("{} needs {}, which this interpreter lacks",
                                                        package_name(package), module))
            .as(module == "mako" ? Severity::warning : Severity::error)
            .about(SubjectKind::package, module)
            .because(formatted("{} finds no module {}", python.path, module))
            .fix(install_modules(facts, "Install it for this very interpreter.", module)));
  }
  if (!package.missing_files.empty()) {
    Finding finding(Cause::python_module_missing,
                    formatted("a part of {} is missing", package_name(package)));
    for (const std::string& file : package.missing_files) {
      finding.about(SubjectKind::file, file).because("missing or damaged: " + file);
    }
    verdict.with(finding.fix(reinstall(facts, package.distribution)));
  }
  if (package.framework == Framework::triton && !python.has_headers) {
    const Family family = family_of(facts);
    verdict.with(
        Finding(Cause::python_module_missing,
                "Python.h is missing, which Triton and torch.compile need")
            .as(Severity::note)
            .about(SubjectKind::file, "Python.h")
            .because(python.path + " was installed without its headers")
            .fix(install_packages(
                facts, "Install them.",
                formatted("python{}-dev{}", python.version,
                          family == Family::debian || family == Family::ubuntu ? "" : "el"))));
  }
}

Finding stale(const PythonFacts& facts, const std::string& summary, const std::string& file,
              const std::string& folder) {
  return Finding(Cause::stale_cache, summary)
      .as(Severity::warning)
      .about(SubjectKind::file, file)
      .fix(advise(
          "Delete it, so that it is compiled again.",
          {(facts.session.shell == Shell::cmd ? "rmdir /s " : "rm -r ") + word(facts, folder)}));
}

void judge_caches_and_extensions(const PythonFacts& facts, const GpuPackage& package,
                                 Verdict& verdict) {
  for (const TorchExtension& extension : package.broken_extensions) {
    const std::string evidence = formatted(
        "{} needs {}, which {} lacks", extension.path,
        extension.missing_symbols.empty() ? "a symbol" : extension.missing_symbols.front(),
        package_name(package));
    if (extension.cached) {
      verdict.with(stale(facts, "a cached torch extension is from another release of torch",
                         extension.path, path::parent(extension.path))
                       .because(evidence));
      continue;
    }
    const std::string module(
        before(before(after(extension.path, package.distribution.folder + "/"), "/"), "_2_cuda"));
    verdict.with(
        Finding(Cause::python_binding_mismatch,
                formatted("{} was built for another release of torch", module))
            .about(SubjectKind::file, extension.path)
            .because(evidence)
            .fix(module == "torchvision"
                     ? install_fitting_build(facts, package)
                     : install_modules(
                           facts, "Build it again against this torch.",
                           "--force-reinstall --no-cache-dir --no-deps --no-build-isolation " +
                               word(facts, module))));
  }
  if (!package.damaged_cache_files.empty()) {
    verdict.with(stale(facts, "PyCUDA's cache holds kernels that can't be loaded",
                       package.cache_folder, package.cache_folder)
                     .because("not a 64-bit cubin: " + package.damaged_cache_files.front()));
  }
  if (!package.cache_writable) {
    verdict.with(Finding(Cause::temp_dir_unusable, "PyCUDA can't write to its compiler cache")
                     .about(SubjectKind::file, package.cache_folder)
                     .because("this user may not write to " + package.cache_folder)
                     .fix(set_variable("Do without the cache.", "PYCUDA_DISABLE_CACHE", "1")));
  }
}

Verdict judge_python_bindings(const PythonFacts& facts, const Interpreter& python,
                              const PythonPackages& packages) {
  if (packages.gpu_packages.empty()) return skip("not checked: no GPU package");
  Verdict verdict = pass("each package is whole, and built for this Python");
  const Distribution* numpy = packages.named("numpy");
  for (const GpuPackage& package : packages.gpu_packages) {
    if (const auto finding = built_for_another(facts, python, package)) verdict.with(*finding);
    judge_parts(facts, python, package, verdict);
    judge_caches_and_extensions(facts, package, verdict);
    const auto version = Version::parse(package.distribution.version);
    if (package.framework == Framework::torch && version && *version < Version{2, 3} &&
        numpy != nullptr && leading_int(numpy->version) >= 2) {
      verdict.with(
          Finding(Cause::python_binding_mismatch,
                  formatted("{} was built for NumPy 1, and can't exchange arrays with NumPy 2",
                            package_name(package)))
              .as(Severity::warning)
              .about(SubjectKind::package, "numpy")
              .because("numpy is " + numpy->version)
              .fix(install_modules(facts, "Go back to NumPy 1.", word(facts, "numpy<2"))));
    }
  }
  return verdict;
}

}  // namespace

Check python_bindings() {
  return {.question = "Is each GPU package whole, and built for this Python?",
          .rule = judge_python_bindings,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter},
          .provides = "packages for this Python"};
}

}  // namespace doctor::checks
