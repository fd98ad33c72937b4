#include "checks/fixes/fixes.hpp"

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

Fix use_other_folder(const Machine& machine, const TempFolder& temp, const std::string& variable) {
  if (temp.usable_other.empty()) {
    return advise(
        formatted("Point {} at a folder that you can write to and run programs from.", variable));
  }
  Fix fix = set_variable("Use another folder.", variable, temp.usable_other);
  if (machine.on_windows()) fix.environment["TMP"] = temp.usable_other;
  return fix;
}

Verdict judge_temp_folder(const Machine& machine, const TempFolder& temp,
                          const Observed<NvccBuild>& build) {
  if (temp.fault == FolderFault::none) return pass("{} is usable", temp.path);
  if (!is_known(temp.fault)) {
    return cannot_tell("{} is {}, which a newer release knows", temp.path, temp.fault);
  }
  Finding finding(Cause::temp_dir_unusable,
                  formatted("the temporary folder {}", fault_text(temp.fault)));
  if (temp.fault == FolderFault::odd_characters) {
    // Whether those do harm depends on the release and the code page, so only a failed build
    // counts.
    if (!build || !build->result.failed()) return pass("{} is usable", temp.path).rests_on(build);
    finding.as(Confidence::likely).as_symptom();
  }
  if (temp.fault == FolderFault::noexec) finding.as(Severity::warning);
  finding.about(SubjectKind::file, temp.path);
  const std::string variable = machine.on_windows() ? "TEMP" : "TMPDIR";
  if (machine.session.is_set(variable)) {
    finding.about(SubjectKind::variable, variable)
        .because(formatted("{} is {}", variable, temp.path));
  } else {
    finding.because(formatted("{} is not set, so compilers use {}", variable, temp.path));
  }
  return found(finding.fix(use_other_folder(machine, temp, variable)));
}

Verdict judge_cache_folder(const TempFolder& temp) {
  if (temp.cache_fault != FolderFault::read_only && temp.cache_fault != FolderFault::full) {
    return {};
  }
  return found(
      Finding(Cause::temp_dir_unusable,
              formatted("the driver's cache folder {}, so PTX is compiled again at every start",
                        fault_text(temp.cache_fault)))
          .as(Severity::warning)
          .about(SubjectKind::variable, "CUDA_CACHE_PATH")
          .because("CUDA_CACHE_PATH is " + temp.cache_path)
          .fix(set_variable("Let the driver use its usual folder.", "CUDA_CACHE_PATH",
                            std::nullopt)));
}

Verdict judge_environment_temp_dir(const Machine& machine, const TempFolder& temp,
                                   const Hint<NvccBuild>& build) {
  return judge_temp_folder(machine, temp, build).add(judge_cache_folder(temp));
}

}  // namespace

Check environment_temp_dir() {
  return {.question = "Can compilers use the temporary folder?",
          .rule = judge_environment_temp_dir,
          .scope = Scope::build,
          .explained_by = {CheckId::compiler_bitness, CheckId::compiler_supported,
                           CheckId::toolkit_complete},
          .provides = "a temporary folder"};
}

}  // namespace doctor::checks
