#include "checks/driver/failures.hpp"
#include "checks/python/python_facts.hpp"
#include "logs/failure.hpp"

namespace doctor::checks {
namespace {

std::string last_line(const std::string& text) {
  const auto lines = lines_of(trim(text));
  return lines.empty() ? "" : shortened(lines.back(), 400);
}

// The loader names the file that lacks something, and the search path tells whether the user put it
// there.
std::optional<Fix> drop_blamed_folder(const Session& session, const ImportRun& run) {
  for (const std::string& folder : split(session.value("LD_LIBRARY_PATH"), ':')) {
    const bool supplied =
        contains(run.error, path::tidy(folder) + "/lib") ||
        std::ranges::any_of(run.libraries, [&](const std::string& library) {
          return path::parent(library) == path::tidy(folder) &&
                 !starts_with_any(path::name(library), {"libcuda.", "libnvidia-"});
        });
    if (supplied) {
      return drop_entry(
          session,
          formatted("Take {} off LD_LIBRARY_PATH, so that the package gets its own libraries.",
                    folder),
          "LD_LIBRARY_PATH", folder);
    }
  }
  return std::nullopt;
}

std::vector<Fix> fixes_for(const PythonFacts& facts, const GpuPackage& package,
                           const ImportRun& run, const logs::KnownFailure& failure) {
  const Finding finding(failure.cause, "");
  std::vector<Fix> fixes;
  if (finding.is(Cause::library_version_conflict) || finding.is(Cause::cxx_abi_mismatch)) {
    if (const auto fix = drop_blamed_folder(facts.session, run)) fixes.push_back(*fix);
  }
  for (const Cause cause : {Cause::no_kernel_image, Cause::driver_too_old,
                            Cause::framework_cpu_build, Cause::framework_packages_conflict}) {
    if (finding.is(cause)) return {install_fitting_build(facts, package)};
  }
  for (Fix fix : failure.fixes) {
    // The rules for logs can't know which interpreter it was.
    for (std::string& name : fix.python_packages) name = word(facts, name);
    if (!fix.python_packages.empty()) {
      fix.commands = {pip_command(facts, "install", join(fix.python_packages, " "))};
    }
    fixes.push_back(fix);
  }
  return fixes;
}

// In a user's log these two may be the user's own slip. Here only the package's code ran.
std::optional<Finding> dependency_fault(const PythonFacts& facts, const std::string& what,
                                        const std::string& error) {
  const std::string module(before(before(after(error, "No module named '"), "'"), "."));
  if (!module.empty()) {
    return Finding(Cause::python_module_missing, formatted("{}: it needs {}", what, module))
        .fix(install_modules(facts, "Install it for this very interpreter.", word(facts, module)));
  }
  const Distribution* numpy = facts.packages.named("numpy");
  const auto version = numpy != nullptr ? Version::parse(numpy->version) : std::nullopt;
  if (!version ||
      !contains_any(error, {"module 'numpy' has no attribute", "was removed in the NumPy"})) {
    return std::nullopt;
  }
  return Finding(Cause::python_binding_mismatch,
                 formatted("{}: it uses something that NumPy {} has dropped", what, *version))
      .fix(install_modules(
          facts, "Go back to an earlier NumPy, unless a newer release of the package is out.",
          word(facts, formatted("numpy<{}", *version))));
}

// By the same rules as `explain` reads a log with.
Finding diagnose_failure(const PythonFacts& facts, const GpuPackage& package,
                         const ImportRun& run) {
  const std::string what = formatted("{} {}", package_name(package),
                                     run.imported ? "can't run a kernel" : "can't be imported");
  if (auto finding = dependency_fault(facts, what, last_line(run.error))) {
    return finding->about(SubjectKind::package, package.distribution.name)
        .because(last_line(run.error))
        .as_symptom();
  }
  const auto known = logs::known_failure_in(run.error);
  Finding finding(Cause::python_binding_mismatch, what + ", for no known reason");
  if (known) {
    finding = Finding(known->cause, what + ": " + known->summary);
    finding.as(known->fits_other_causes ? Confidence::likely : Confidence::confirmed)
        .because(known->line)
        .fix(fixes_for(facts, package, run, *known));
  } else {
    finding.as(Confidence::possible).fix(reinstall(facts, package.distribution));
  }
  return finding.about(SubjectKind::package, package.distribution.name)
      .because(run.loss ? describe(*run.loss) : last_line(run.error))
      .as_symptom();
}

Verdict judge_import(const PythonFacts& facts, const GpuPackage& package, const ImportRun& run) {
  if (run.loss && run.loss->ending == Ending::timed_out) {
    return cannot_tell("the deadline came first: {}", describe(*run.loss));
  }
  if (run.kernel_wrong) {
    return found(
        Finding(Cause::gpu_hardware_fault, package_name(package) + " computes wrong results")
            .as(Confidence::possible)
            .about(SubjectKind::package, package.distribution.name)
            .because("an element-wise multiply on the GPU differs from the CPU's")
            .fix(reinstall(facts, package.distribution)));
  }
  return run.error.empty() && !run.loss ? pass("") : found(diagnose_failure(facts, package, run));
}

Verdict judge_python_import(const PythonFacts& facts, const PythonPackages& packages,
                            const PythonImports& imports) {
  if (imports.runs.empty()) return skip("not checked: no GPU package");
  Strings results;
  for (const ImportRun& run : imports.runs) {
    Strings libraries;
    for (const std::string& library : run.libraries) libraries.push_back(path::name(library));
    results.push_back(formatted("{} {}{}{}", run.framework,
                                run.kernel_right ? "runs a kernel" : "imports",
                                run.remark.empty() ? "" : ", " + run.remark,
                                libraries.empty() ? "" : " (" + join(libraries, " ") + ")"));
  }
  Verdict verdict = pass("{}", join(results, "; "));
  for (const ImportRun& run : imports.runs) {
    const auto* package = first_where(packages.gpu_packages, [&](const GpuPackage& each) {
      return each.framework == run.framework;
    });
    if (package != nullptr) add_gpu_verdict(verdict, judge_import(facts, *package, run));
  }
  return verdict;
}

}  // namespace

Check python_import() {
  return {.question = "With --import: does each package import, and run a kernel correctly?",
          .rule = judge_python_import,
          .scope = Scope::python,
          .after = {CheckId::python_interpreter},
          .explained_by = {CheckId::python_packages, CheckId::python_bindings,
                           CheckId::python_libraries, CheckId::python_gpu_support,
                           CheckId::python_toolkit, CheckId::driver_library,
                           CheckId::compiler_supported}};
}

}  // namespace doctor::checks
