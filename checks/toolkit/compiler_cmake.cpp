#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {
namespace {

// CMake's own first lines only say that a test failed. The compiler's error is further down.
std::string telling_error(const ProgramResult& result) {
  const std::string compilers = line_with(result.output, {"nvcc fatal", "error:", "No such file"});
  if (!compilers.empty()) return shortened(compilers, 400);
  const Strings message =
      words_of(before(after(after(result.output, "CMake Error"), "\n"), "Call"));
  return or_else(shortened(join(message, " "), 400), first_error(result));
}

Verdict judge_compiler_cmake(const Session& session, const Hint<CmakeBuild>& build) {
  // An earlier release did not look.
  if (build.is(Reason::not_requested)) return skip("not checked: the report has no such test");
  if (build.is_unknown()) return cannot_tell("{}", build.why().detail);
  if (!build) return skip("not checked: {}", build.why().detail);
  if (build->result.timed_out) return cannot_tell("CMake had not finished at the deadline");
  if (build->result.succeeded) return pass("CMake enables CUDA");
  Finding finding(Cause::compile_failed, "CMake can't enable CUDA");
  finding.about(SubjectKind::file, "cmake").because("first error: " + telling_error(build->result));
  for (const std::string& name : cmake_settings(session)) {
    finding.because(formatted("{} is {}", name, session.value(name)));
  }
  return found(finding
                   .fix(advise("Fix what that error names. CMake's whole output is in this report:",
                               {"cuda-doctor -o cuda-doctor.json"}))
                   .as_symptom());
}

}  // namespace

Check compiler_cmake() {
  return {.question = "Can CMake enable CUDA with this shell's CUDACXX, CUDAFLAGS and the like?",
          .rule = judge_compiler_cmake,
          .scope = Scope::build,
          .after = {CheckId::kernel_compile_nvcc},
          .explained_by = {CheckId::toolkit_nvcc_on_path},
          .is_experiment = true};
}

}  // namespace doctor::checks
