#include "checks/driver/failures.hpp"
#include "checks/fixes/toolkit_fixes.hpp"
#include "checks/rules.hpp"

namespace doctor::checks {
namespace {

std::string for_targets(const std::vector<int>& targets) {
  Strings names;
  for (const int sm : targets) names.push_back(formatted("sm_{}", sm));
  return names.empty() ? "" : " for " + join(names, ", ");
}

}  // namespace

Verdict kernel_compile_nvrtc(const Machine& machine, const NvrtcBuild& build,
                             const Observed<Nvcc>& nvcc) {
  if (!build.failure && build.targets.empty())
    return skip("not checked: this NVRTC's targets are not known");
  if (!build.failure)
    return pass("NVRTC {} compiles it{}", build.version.value_or(Version{}),
                for_targets(build.targets));
  const CallFailure& failure = *build.failure;
  if (failure.ending == Ending::timed_out)
    return cannot_tell("NVRTC did not finish: {}", describe(failure));

  constexpr int builtin_operation_failure = 7;
  if (failure.returned(builtin_operation_failure) || contains(build.log, "nvrtc-builtins")) {
    const Version version = build.version.value_or(Version{});
    const Toolkit toolkit =
        nvcc ? nvcc->toolkit
             : Toolkit{.root = path::parent(path::parent(build.library)), .version = build.version};
    return found(
        Finding(Cause::toolkit_incomplete, "NVRTC can't find its library of built-in functions")
            .about(SubjectKind::file,
                   path::join(path::parent(build.library),
                              on_windows(machine) ? formatted("nvrtc-builtins64_{}{}.dll",
                                                              version.major, version.minor)
                                                  : formatted("libnvrtc-builtins.so.{}", version)))
            .because(std::string(before(build.log, "\n")))
            .because("NVRTC is " + build.library)
            .fix(install_component(machine, toolkit, build.version, "nvrtc")));
  }
  const bool has_code = failure.ending == Ending::error && failure.code != 0;
  return found(
      Finding(Cause::compile_failed, "NVRTC can't compile the test kernel")
          .about(SubjectKind::file, build.library)
          .because(has_code ? formatted("{} returned {}", failure.call, failure.code)
                            : describe(failure))
          .because(std::string(before(build.log, "\n")))
          .fix(advise("Install NVRTC again, from the same release as the rest of the toolkit."))
          .as_symptom());
}

Verdict kernel_compile_nvcc(const NvccBuild& build) {
  if (build.result.timed_out)
    return cannot_tell("nvcc had not finished at the deadline: {}", build.result.command);
  if (build.result.succeeded)
    return pass("nvcc compiles and links it{}", for_targets(build.targets));
  return found(Finding(Cause::compile_failed, "nvcc can't build the test kernel")
                   .about(SubjectKind::file,
                          build.result.command.empty() ? "" : words_of(build.result.command).at(0))
                   .because("command: " + build.result.command)
                   .because("first error: " + first_error(build.result))
                   .fix(advise("Fix what that error names. The compiler's whole output is in this "
                               "report, to read or to attach to a ticket:",
                               {"cuda-doctor -o cuda-doctor.json"}))
                   .as_symptom());
}

}  // namespace doctor::checks
