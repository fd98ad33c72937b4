#include "checks/fixes/toolkit_fixes.hpp"
#include "checks/rules.hpp"
#include "checks/toolkit/msvc.hpp"

namespace doctor::checks {

Verdict compiler_bitness(const CompilerFacts& facts, const Nvcc& nvcc, const HostCompiler& host,
                         const Observed<DriverLibrary>& library) {
  const BinaryKind& native = facts.or_empty<Platform>().native;
  if (nvcc.toolkit.kind.differs_from(native)) {
    return found(
        Finding(Cause::bitness_mismatch, formatted("the toolkit is for {}, and this machine is {}",
                                                   nvcc.toolkit.kind, native))
            .about(SubjectKind::file, nvcc.toolkit.nvcc)
            .because(formatted("{} is a {} program", nvcc.toolkit.nvcc, nvcc.toolkit.kind))
            .fix(install_toolkit(facts, nvcc.toolkit.version)));
  }
  // A 32-bit program may well make 64-bit code; its own header decides only where it does not run.
  const Compiler compiler = host.compiler.value_or(Compiler{});
  const bool runs = compiler.query.succeeded;
  const BinaryKind made = runs || on_windows(facts) ? compiler.target : compiler.kind;
  const bool builds = facts.or_empty<NvccBuild>().result.succeeded;
  if (!builds && (!made.known() || made.differs_from(native))) {
    if (const auto finding = no_msvc_for_this_cpu(facts, nvcc, host)) return found(*finding);
  }
  // On Windows, nvcc can go from a 32-bit cl.exe to the 64-bit one beside it.
  if (made.differs_from(native) && !(builds && on_windows(facts))) {
    Finding finding(Cause::bitness_mismatch,
                    formatted("the host compiler is for {}, and CUDA here is {}", made, native));
    finding.about(SubjectKind::file, compiler.path)
        .because(formatted("{} {} {} code", compiler.path, runs ? "makes" : "is itself", made))
        .because(python_bitness(facts));
    blame_compiler_setting(finding, host);
    if (on_windows(facts)) return found(finding.fix(get_msvc(facts, nvcc, host)));
    return found(
        finding.fix(use_other_compiler(facts, nvcc, host, facts.or_empty<OtherCompilers>()))
            .fix(install_compiler(facts, nvcc, host, false)));
  }
  Strings agreeing;
  if (made.known()) agreeing.emplace_back("compiler");
  if (nvcc.toolkit.kind.known()) agreeing.emplace_back("toolkit");
  if (library && library->versioned.picked() != nullptr &&
      library->versioned.picked()->kind.known())
    agreeing.emplace_back("driver library");
  const BinaryKind& python = facts.or_empty<Interpreter>().kind;
  if (python.known() && !python.differs_from(native)) agreeing.emplace_back("Python");
  return agreeing.empty() ? skip("not checked: no file tells its kind")
                          : pass("{}: {}", native, join(agreeing, ", "));
}

}  // namespace doctor::checks
