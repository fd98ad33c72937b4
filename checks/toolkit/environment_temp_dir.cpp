#include "checks/fixes/fixes.hpp"
#include "checks/rules.hpp"

namespace doctor::checks {
namespace {

std::string_view fault_text(FolderFault fault) {
  switch (fault) {
    case FolderFault::missing: return "does not exist";
    case FolderFault::read_only: return "can't be written to";
    case FolderFault::full: return "is full";
    case FolderFault::odd_characters: return "has characters in its path that nvcc can't take";
    default: return "is mounted noexec, so kernels compiled at run time can't be loaded from it";
  }
}

}  // namespace

Verdict environment_temp_dir(const Machine& machine, const TempFolder& temp,
                             const Observed<NvccBuild>& build) {
  const std::string variable = on_windows(machine) ? "TEMP" : "TMPDIR";
  const bool is_set = machine.or_empty<Session>().is_set(variable);
  Verdict verdict = pass("{} is usable", temp.path);
  // Whether odd characters do harm depends on the release and the code page, so only a failed build
  // counts.
  const bool odd = temp.fault == FolderFault::odd_characters;
  if (odd ? build && build->result.failed() : temp.fault != FolderFault::none) {
    Finding finding(Cause::temp_dir_unusable,
                    formatted("the temporary folder {}", fault_text(temp.fault)));
    finding.about(SubjectKind::file, temp.path)
        .as(temp.fault == FolderFault::noexec ? Severity::warning : Severity::error);
    if (odd) finding.as(Confidence::likely).as_symptom();
    if (is_set) finding.about(SubjectKind::variable, variable);
    finding.because(
        formatted("{} is {}{}", variable, is_set ? "" : "not set, so compilers use ", temp.path));
    Fix other = set_variable("Use another folder.", variable, temp.usable_other);
    if (on_windows(machine)) other.environment["TMP"] = temp.usable_other;
    verdict.with(finding.fix(
        temp.usable_other.empty()
            ? advise(formatted("Point {} at a folder that you can write to and run programs from.",
                               variable))
            : other));
  }
  if (temp.cache_fault == FolderFault::read_only || temp.cache_fault == FolderFault::full) {
    verdict.with(
        Finding(Cause::temp_dir_unusable,
                formatted("the driver's cache folder {}, so PTX is compiled anew at every start",
                          fault_text(temp.cache_fault)))
            .as(Severity::warning)
            .about(SubjectKind::variable, "CUDA_CACHE_PATH")
            .because("CUDA_CACHE_PATH is " + temp.cache_path)
            .fix(set_variable("Let the driver use its usual folder.", "CUDA_CACHE_PATH",
                              std::nullopt)));
  }
  return verdict;
}

}  // namespace doctor::checks
