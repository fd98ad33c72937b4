#include "checks/fixes/compiler_fixes.hpp"
#include "checks/toolkit/msvc.hpp"

namespace doctor::checks {
namespace {

Finding foreign_toolkit(const CompilerFacts& facts) {
  const Toolkit& toolkit = facts.nvcc.toolkit;
  return Finding(Cause::bitness_mismatch, formatted("the toolkit is for {}, and this machine is {}",
                                                    toolkit.kind, facts.platform.native))
      .about(SubjectKind::file, toolkit.nvcc)
      .because(formatted("{} is a {} program", toolkit.nvcc, toolkit.kind))
      .fix(install_toolkit(facts, toolkit.version));
}

Finding foreign_compiler(const CompilerFacts& facts, const Compiler& compiler,
                         const BinaryKind& made) {
  Finding finding(
      Cause::bitness_mismatch,
      formatted("the host compiler is for {}, and CUDA here is {}", made, facts.platform.native));
  const char* verb = compiler.query.succeeded ? "makes" : "is itself";
  finding.about(SubjectKind::file, compiler.path)
      .because(formatted("{} {} {} code", compiler.path, verb, made))
      .because(facts.python_bitness());
  blame_compiler_setting(finding, facts.host);
  if (facts.on_windows()) return finding.fix(get_msvc(facts));
  return finding.fix(use_other_compiler(facts)).fix(install_compiler(facts, false));
}

Verdict judge_compiler_bitness(const CompilerFacts& facts, const Hint<DriverLibrary>& library) {
  const BinaryKind& native = facts.platform.native;
  if (facts.nvcc.toolkit.kind.differs_from(native)) return found(foreign_toolkit(facts));
  if (facts.build.is_unknown()) return not_read(facts.build.why());
  // A 32-bit program may well make 64-bit code; its own header decides only where it does not run.
  const Compiler compiler = facts.host.compiler.value_or(Compiler{});
  const BinaryKind made =
      compiler.query.succeeded || facts.on_windows() ? compiler.target : compiler.kind;
  if (facts.on_windows() && !facts.builds() && (!made.known() || made.differs_from(native))) {
    if (const auto finding = no_msvc_for_this_cpu(facts)) return found(*finding);
    if (facts.studios.is_unknown()) {
      return cannot_tell("{}", facts.studios.why().detail);
    }
  }
  // On Windows, nvcc can go from a 32-bit cl.exe to the 64-bit one beside it.
  if (made.differs_from(native) && !(facts.builds() && facts.on_windows())) {
    return found(foreign_compiler(facts, compiler, made));
  }

  // The driver's and Python's own checks judge those two. Here they are only listed.
  Strings agreeing;
  if (made.known()) agreeing.emplace_back("compiler");
  if (facts.nvcc.toolkit.kind.known()) agreeing.emplace_back("toolkit");
  const LibraryFile* driver = library ? library->versioned.picked() : nullptr;
  if (driver != nullptr && driver->kind.known()) agreeing.emplace_back("driver library");
  if (facts.python && facts.python->kind.known() && !facts.python->kind.differs_from(native)) {
    agreeing.emplace_back("Python");
  }
  if (agreeing.empty()) return skip("not checked: no file tells its kind");
  return pass("{}: {}", native, join(agreeing, ", "));
}

}  // namespace

Check compiler_bitness() {
  return {.question = "Do compiler, toolkit, driver library and Python agree on bitness and CPU?",
          .rule = judge_compiler_bitness,
          .scope = Scope::build,
          .provides = "a compiler for this CPU"};
}

}  // namespace doctor::checks
