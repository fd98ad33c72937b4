#include <algorithm>
#include <optional>
#include <utility>

#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/install/install_fixes.hpp"
#include "logs/failure.hpp"
#include "util/error_line.hpp"

namespace doctor::checks {
namespace {

// The loader names the file that lacks something, and the search path tells whether the user put it
// there.
std::optional<Fix> drop_blamed_folder(const Session& session, const ImportRun& run) {
  for (const std::string& folder : split(session.value("LD_LIBRARY_PATH"), ':')) {
    const auto is_from_there = [&](const std::string& library) {
      return path::parent(library) == path::tidy(folder) &&
             !starts_with_any(path::name(library), {"libcuda.", "libnvidia-"});
    };
    const bool named = contains(run.error, path::tidy(folder) + "/lib");
    if (!named && std::ranges::none_of(run.libraries, is_from_there)) continue;
    return drop_entry(
        session,
        formatted("Take {} off LD_LIBRARY_PATH, so that the package gets its own libraries.",
                  folder),
        "LD_LIBRARY_PATH", folder);
  }
  return std::nullopt;
}

std::vector<Fix> fixes_for(const PythonFacts& facts, const GpuPackage& package,
                           const ImportRun& run, const logs::KnownFailure& failure) {
  const Finding finding(failure.cause, "");
  for (const Cause cause : {Cause::no_kernel_image, Cause::driver_too_old,
                            Cause::framework_cpu_build, Cause::framework_packages_conflict}) {
    if (finding.is(cause)) return {install_fitting_build(facts, package.distribution.name)};
  }
  std::vector<Fix> fixes;
  if (finding.is(Cause::library_version_conflict) || finding.is(Cause::cxx_abi_mismatch)) {
    if (const auto fix = drop_blamed_folder(facts.session, run)) fixes.push_back(*fix);
  }
  for (Fix fix : failure.fixes) {
    // The rules for logs can't know which interpreter it was.
    if (!fix.python_packages.empty()) {
      fix = install_modules(facts, fix.description, fix.python_packages);
    }
    fixes.push_back(fix);
  }
  return fixes;
}

// In a user's log these two may be the user's own slip. Here only the package's code ran.
std::optional<Finding> dependency_fault(const PythonFacts& facts, const std::string& what,
                                        const std::string& error) {
  const std::string_view dotted_name = before(after(error, "No module named '"), "'");
  const std::string module(before(dotted_name, "."));
  if (!module.empty()) {
    return Finding(Cause::python_module_missing, formatted("{}: it needs {}", what, module))
        .fix(install_modules(facts, "Install it for this very interpreter.", {module}));
  }
  const Distribution* numpy = facts.packages.named("numpy");
  if (numpy == nullptr) return std::nullopt;
  const auto version = Version::parse(numpy->version);
  const bool dropped =
      contains_any(error, {"module 'numpy' has no attribute", "was removed in the NumPy"});
  if (!version || !dropped) return std::nullopt;
  return Finding(Cause::python_binding_mismatch,
                 formatted("{}: it uses something that NumPy {} has dropped", what, *version))
      .fix(install_modules(
          facts, "Go back to an earlier NumPy, unless a newer release of the package is out.",
          {formatted("numpy<{}", *version)}));
}

Fix file_a_ticket() {
  return advise(
      "Look that error up in the package's bug tracker, or attach this report to a ticket.",
      {"cuda-doctor --import -o cuda-doctor.json"});
}

// By the same rules as `explain` reads a log with.
Finding diagnose_import(const PythonFacts& facts, const GpuPackage& package, const ImportRun& run) {
  std::string what = package_name(package) + " can't be imported";
  if (run.imported) {
    what = formatted("{} fails at {}", package_name(package), or_else(run.step, "a kernel"));
  }
  if (auto finding = dependency_fault(facts, what, error_line(run.error))) return *finding;
  const auto known = logs::known_failure_in(run.error);
  if (!known) {
    return Finding(Cause::package_error_unknown, what + ", for no known reason")
        .fix(file_a_ticket());
  }
  Finding finding(known->cause, what + ": " + known->summary);
  if (known->fits_other_causes) finding.as(Confidence::likely);
  return finding.because(known->line).fix(fixes_for(facts, package, run, *known));
}

Verdict import_worked(const ImportRun& run) {
  std::string text = run.framework + " imports";
  if (run.kernel_right) {
    const Strings steps(run.steps.begin(), run.steps.end());
    text = formatted("{} runs {}", run.framework, or_else(listed_in_words(steps), "a kernel"));
  }
  if (!run.remark.empty()) text += ", " + run.remark;
  return pass("{}", text);
}

Finding wrong_results(const GpuPackage& package, const ImportRun& run) {
  return Finding(Cause::gpu_hardware_fault, package_name(package) + " computes wrong results")
      .as(Confidence::possible)
      .because(formatted("{} on the GPU differs from the CPU's", or_else(run.step, "a kernel")))
      .fix(advise("Test the GPU itself.", {"cuda-doctor validate"}))
      .fix(file_a_ticket());
}

Verdict judge_exercise(const PythonFacts& facts, const GpuPackage& package, const ImportRun& run) {
  if (run.loss && run.loss->ending == Ending::timed_out) {
    return cannot_tell("the deadline came first: {}: {}", run.framework, describe(*run.loss));
  }
  if (!run.failed()) {
    if (run.imported) return import_worked(run);
    return cannot_tell("the import of {} gave no result", package_name(package));
  }
  Finding finding = run.kernel_wrong ? wrong_results(package, run)
                                     : diagnose_import(facts, package, run).as_symptom();
  finding.experiments = {run.experiment()};
  return found(finding.about(SubjectKind::package, package.distribution.name)
                   .because(run.loss ? describe(*run.loss) : error_line(run.error)));
}

Verdict judge_python_import(const PythonFacts& facts, const PythonImports& imports,
                            const Request& request) {
  if (facts.packages.gpu_packages.empty()) return skip("not checked: no GPU package");
  Verdict verdict;
  for (const GpuPackage& package : facts.packages.gpu_packages) {
    bool is_first = true;
    for (const ImportRun& run : imports.runs) {
      if (run.framework != package.id()) continue;
      verdict.add(judge_exercise(facts, package, run));
      // The later exercises build on the first.
      if (std::exchange(is_first, false) && run.failed()) break;
    }
    if (is_first && !request.exercises) verdict.add(not_judged(package, "it was not imported"));
  }
  if (imports.runs.empty() && request.exercises) {
    return skip("not checked: the command loaded none");
  }
  return verdict;
}

}  // namespace

Check python_import() {
  return {
      .question = "With --import: does each package import, and do its exercises right on the GPU?",
      .rule = judge_python_import,
      .scope = Scope::python,
      .after = {CheckId::python_interpreter},
      .explained_by = {CheckId::python_packages, CheckId::python_bindings,
                       CheckId::python_libraries, CheckId::python_gpu_support,
                       CheckId::python_toolkit, CheckId::driver_library,
                       CheckId::compiler_supported}};
}

}  // namespace doctor::checks
