#include "checks/driver/failures.hpp"
#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {
namespace {

std::string for_targets(const std::vector<int>& targets) {
  Strings names;
  for (const int sm : targets) names.push_back(formatted("sm_{}", sm));
  return names.empty() ? "" : " for " + join(names, ", ");
}

Finding no_builtins(const Machine& machine, const NvrtcBuild& build, const Observed<Nvcc>& nvcc) {
  const Version version = build.version.value_or(Version{});
  const std::string folder = path::parent(build.library);
  Toolkit toolkit{.root = path::parent(folder), .version = build.version};
  if (nvcc) toolkit = nvcc->toolkit;
  std::string name = formatted("libnvrtc-builtins.so.{}", version);
  if (machine.on_windows()) {
    name = formatted("nvrtc-builtins64_{}{}.dll", version.major, version.minor);
  }
  return Finding(Cause::toolkit_incomplete, "NVRTC can't find its library of built-in functions")
      .about(SubjectKind::file, path::join(folder, name))
      .because(std::string(before(build.log, "\n")))
      .because("NVRTC is " + build.library)
      .fix(install_component(machine, toolkit, build.version, "nvrtc"));
}

Verdict judge_kernel_compile_nvrtc(const Machine& machine, const NvrtcBuild& build,
                                   const Hint<Nvcc>& nvcc) {
  if (!build.failure && build.targets.empty()) {
    return skip("not checked: this NVRTC's targets are not known");
  }
  if (!build.failure) {
    return pass("NVRTC {} compiles it{}", build.version.value_or(Version{}),
                for_targets(build.targets));
  }
  const CallFailure& failure = *build.failure;
  if (failure.ending == Ending::timed_out) {
    return cannot_tell("NVRTC did not finish: {}", describe(failure));
  }

  constexpr int builtin_operation_failure = 7;
  if (failure.returned(builtin_operation_failure) || contains(build.log, "nvrtc-builtins")) {
    return found(no_builtins(machine, build, nvcc));
  }
  // NVRTC's codes are not the driver's, so they must not get the driver's names.
  const bool has_code = failure.ending == Ending::error && failure.code != 0;
  const std::string ending =
      has_code ? formatted("{} returned {}", failure.call, failure.code) : describe(failure);
  return found(Finding(Cause::compile_failed, "NVRTC can't compile the test kernel")
                   .about(SubjectKind::file, build.library)
                   .because(ending)
                   .because(std::string(before(build.log, "\n")))
                   .fix(advise("Fix what that error names, or attach this report to a ticket.",
                               {"cuda-doctor -o cuda-doctor.json"}))
                   .as_symptom());
}

Verdict judge_kernel_compile_nvcc(const NvccBuild& build) {
  if (build.result.timed_out) {
    return cannot_tell("nvcc had not finished at the deadline: {}", build.result.command);
  }
  if (build.result.succeeded) {
    return pass("nvcc compiles and links it{}", for_targets(build.targets));
  }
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

}  // namespace

Check kernel_compile_nvrtc() {
  return {.question = "Does the test kernel compile with NVRTC?",
          .rule = judge_kernel_compile_nvrtc,
          .scope = Scope::build,
          .explained_by = {CheckId::environment_limits, CheckId::compiler_bitness},
          .provides = "the kernel compiled",
          .is_experiment = true};
}

Check kernel_compile_nvcc() {
  return {.question = "Does the test kernel compile and link with nvcc?",
          .rule = judge_kernel_compile_nvcc,
          .scope = Scope::build,
          .explained_by = {CheckId::environment_temp_dir, CheckId::compiler_bitness,
                           CheckId::toolkit_complete, CheckId::toolkit_consistent,
                           CheckId::compiler_supported, CheckId::compiler_libc,
                           CheckId::toolkit_architectures},
          .provides = "the kernel compiled",
          .is_experiment = true};
}

}  // namespace doctor::checks
