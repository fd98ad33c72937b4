#include "checks/driver/failures.hpp"
#include "checks/fixes/driver_fixes.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

bool switched_on(const Session& session, const std::string& variable) {
  return !is_one_of(session.value(variable), {"", "0"});
}

Verdict judge_environment_ptx_jit(const DriverFacts& facts, const DriverLibrary& library,
                                  const PtxRuns& runs) {
  const Session& session = facts.session;
  if (const auto failure = call_returning({}, runs, knowledge::jit_disabled)) {
    Finding finding(Cause::ptx_jit_unavailable, "the driver's PTX compiler is switched off");
    Fix unset{.description = "Switch it back on."};
    for (const char* variable : {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"}) {
      if (!switched_on(session, variable)) continue;
      finding.about(SubjectKind::variable, variable)
          .because(formatted("{} is {}", variable, session.value(variable)));
      unset.environment[variable] = std::nullopt;
    }
    return found(finding.because(describe(*failure)).fix(unset));
  }
  if (const auto failure = call_returning({}, runs, knowledge::jit_not_found)) {
    Finding finding(Cause::ptx_jit_unavailable, "the driver can't find its PTX compiler");
    finding
        .about(SubjectKind::file,
               facts.on_windows() ? "nvptxJitCompiler64.dll" : "libnvidia-ptxjitcompiler.so.1")
        .because(describe(*failure));
    const std::string driver_version = facts.library_in_use().version;
    for (const LibraryFile& jit : library.jit.files) {
      finding.because(formatted("{} holds {}", found_through(jit), jit.real_path));
      if (jit.state != LibraryState::usable || jit.version != driver_version) {
        continue;
      }
      finding.fix(put_first(session, "Put the folder of the matching one first.", "LD_LIBRARY_PATH",
                            path::parent(jit.path)));
    }
    return found(finding.fix(install_driver_libraries(facts)));
  }
  if (std::ranges::any_of(runs.runs, &KernelRun::right)) return pass("the driver compiles PTX");
  return skip("not checked: no kernel ran");
}

}  // namespace

Check environment_ptx_jit() {
  return {.question = "Can the driver compile PTX?", .rule = judge_environment_ptx_jit};
}

}  // namespace doctor::checks
