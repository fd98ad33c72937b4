#include <algorithm>
#include <optional>

#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/python/install_fixes.hpp"
#include "logs/failure.hpp"

namespace doctor::checks {
namespace {

std::string last_line(const std::string& text) {
  const auto lines = lines_of(trim(text));
  if (lines.empty()) return {};
  return shortened(lines.back(), 400);
}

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
    if (finding.is(cause)) return {install_fitting_build(facts, package)};
  }
  std::vector<Fix> fixes;
  if (finding.is(Cause::library_version_conflict) || finding.is(Cause::cxx_abi_mismatch)) {
    if (const auto fix = drop_blamed_folder(facts.session, run)) fixes.push_back(*fix);
  }
  for (Fix fix : failure.fixes) {
    // The rules for logs can't know which interpreter it was.
    if (!fix.python_packages.empty()) fix.commands = {pip_install(facts, fix.python_packages)};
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
        .fix(install_module(facts, "Install it for this very interpreter.", module));
  }
  const Distribution* numpy = facts.packages.named("numpy");
  if (numpy == nullptr) return std::nullopt;
  const auto version = Version::parse(numpy->version);
  const bool dropped =
      contains_any(error, {"module 'numpy' has no attribute", "was removed in the NumPy"});
  if (!version || !dropped) return std::nullopt;
  return Finding(Cause::python_binding_mismatch,
                 formatted("{}: it uses something that NumPy {} has dropped", what, *version))
      .fix(install_module(
          facts, "Go back to an earlier NumPy, unless a newer release of the package is out.",
          formatted("numpy<{}", *version)));
}

// By the same rules as `explain` reads a log with.
Finding diagnose_import(const PythonFacts& facts, const GpuPackage& package, const ImportRun& run) {
  std::string what = package_name(package) + " can't be imported";
  if (run.imported) what = package_name(package) + " can't run a kernel";
  if (auto finding = dependency_fault(facts, what, last_line(run.error))) return *finding;
  const auto known = logs::known_failure_in(run.error);
  if (!known) {
    return Finding(Cause::python_binding_mismatch, what + ", for no known reason")
        .as(Confidence::possible)
        .fix(reinstall(facts, package));
  }
  Finding finding(known->cause, what + ": " + known->summary);
  if (known->fits_other_causes) finding.as(Confidence::likely);
  return finding.because(known->line).fix(fixes_for(facts, package, run, *known));
}

Verdict import_worked(const ImportRun& run) {
  std::string text = run.framework + (run.kernel_right ? " runs a kernel" : " imports");
  if (!run.remark.empty()) text += ", " + run.remark;
  Strings libraries;
  for (const std::string& library : run.libraries) libraries.push_back(path::name(library));
  if (!libraries.empty()) text += " (" + join(libraries, " ") + ")";
  return pass("{}", text);
}

Verdict judge_import(const PythonFacts& facts, const GpuPackage& package, const ImportRun& run) {
  if (run.loss && run.loss->ending == Ending::timed_out) {
    return cannot_tell("the deadline came first: {}", describe(*run.loss));
  }
  if (run.kernel_wrong) {
    return found(about_package(Cause::gpu_hardware_fault, package,
                               package_name(package) + " computes wrong results")
                     .as(Confidence::possible)
                     .because("an element-wise multiply on the GPU differs from the CPU's")
                     .fix(reinstall(facts, package)));
  }
  if (run.error.empty() && !run.loss) {
    if (run.imported) return import_worked(run);
    return cannot_tell("the import of {} gave no result", package_name(package));
  }
  return found(diagnose_import(facts, package, run)
                   .about(SubjectKind::package, package.distribution.name)
                   .because(run.loss ? describe(*run.loss) : last_line(run.error))
                   .as_symptom());
}

Verdict judge_python_import(const PythonFacts& facts, const PythonImports& imports) {
  if (facts.packages.gpu_packages.empty()) return skip("not checked: no GPU package");
  Verdict verdict;
  for (const GpuPackage& package : facts.packages.gpu_packages) {
    const auto* run = first_where(
        imports.runs, [&](const ImportRun& each) { return each.framework == package.framework; });
    if (run == nullptr) {
      verdict.add(not_judged(package, "it was not imported"));
    } else {
      verdict.add(judge_import(facts, package, *run));
    }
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
