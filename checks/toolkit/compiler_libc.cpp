#include "checks/fixes/compiler_fixes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_compiler_libc(const CompilerFacts& facts, const NvccBuild& build,
                            const Toolkits& toolkits) {
  const Nvcc& nvcc = facts.nvcc;
  const auto glibc = facts.host.compiler ? facts.host.compiler->glibc : std::nullopt;
  const std::string name = glibc ? formatted("glibc {}", *glibc) : "the C library";
  if (build.result.succeeded) return pass("the headers of {} compile", name);
  const std::string error = line_with(build.result.output, {"error"});
  const bool clash = contains(error, "exception specification is incompatible") ||
                     (contains(error, "/bits/") && !contains(error, "/c++/") &&
                      contains_any(error, {"floatn", "mathcalls", "math-vector"}));
  if (!clash) return skip("not checked: the build fails before it gets that far");

  // Both the sinpi clash of glibc 2.41 and the rsqrt clash of 2.42 are fixed from here on.
  constexpr Version first_without_clash{13, 2};
  const Version enough = glibc && *glibc <= Version{2, 41} ? Version{13, 0} : first_without_clash;
  return found(
      Finding(Cause::host_libc_unsupported,
              formatted("the headers of {} clash with those of CUDA {}", name,
                        nvcc.version.value_or(Version{})))
          .about(SubjectKind::file, std::string(before(before(error, "("), ":")))
          .because(shortened(error, 300))
          .because("another version of gcc would use the same headers")
          .fix(use_other_toolkit(facts, toolkits, [&](Version other) { return other >= enough; }))
          .fix(use_other_compiler(
              facts, [&](const Compiler& other) { return other.glibc && other.glibc < glibc; }))
          .fix(conda_install(facts,
                             "Build against older C headers, with a compiler that brings its own.",
                             formatted("gxx_linux-64={} sysroot_linux-64=2.28",
                                       newest_accepted(nvcc, CompilerFamily::gcc).value_or(12))))
          .fix(advise(formatted("Install CUDA {} or later, if the driver and the GPU support it.",
                                enough))));
}

}  // namespace

Check compiler_libc() {
  return {.question = "Do the C library's headers get on with the toolkit's?",
          .rule = judge_compiler_libc,
          .scope = Scope::build,
          .after = {CheckId::compiler_supported},
          .only_on = System::linux};
}

}  // namespace doctor::checks
