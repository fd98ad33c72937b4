#include "checks/fixes/compiler_fixes.hpp"
#include "checks/toolkit/msvc.hpp"

namespace doctor::checks {
namespace {

Finding no_compiler(const CompilerFacts& facts) {
  Finding finding(Cause::host_compiler_missing,
                  "nvcc finds no C++ compiler, and can build nothing without one");
  blame_compiler_setting(finding, facts.host);
  if (facts.host.compiler && !facts.host.compiler->query.succeeded) {
    finding.about(SubjectKind::file, facts.host.compiler->path)
        .because(formatted("{} can't compile C++: {}", facts.host.compiler->path,
                           first_error(facts.host.compiler->query)));
  } else if (facts.host.named_by == "PATH") {
    finding.about(SubjectKind::variable, "PATH")
        .because(formatted("there is no {} on PATH", facts.host.compiler ? "g++" : "gcc"));
  } else {
    finding.about(SubjectKind::file, facts.host.named).because("there is no such compiler");
  }
  if (facts.host.named_by == "NVCC_CCBIN") {
    finding.fix(set_variable("Let nvcc use the compiler on PATH.", "NVCC_CCBIN", std::nullopt));
  }
  // g++ also needs its assembler and linker, which are on PATH or nowhere.
  if (facts.host.named_by == "PATH" && !facts.host.compiler &&
      std::ranges::count(facts.others_seen(), "/usr/bin/g++", &Compiler::path) > 0) {
    finding.fix(put_last(facts.session, "Put the system's compiler on PATH.", "PATH", "/usr/bin"));
  }
  return finding.fix(use_other_compiler(facts)).fix(install_compiler(facts, false));
}

bool is_refused(const std::string& errors) {
  // nvcc parses the C++ library's headers itself, so one that is too new breaks it whatever the
  // version test says.
  const bool in_library_headers = contains(line_with(errors, {"error"}), "/include/c++/");
  return in_library_headers ||
         contains_any(errors, {"unsupported GNU version", "unsupported clang version",
                               "Host compiler targets unsupported OS"});
}

Verdict judge_cmake_variables(const CompilerFacts& facts) {
  Verdict verdict;
  for (const std::string& name : facts.host.dangling_variables) {
    const Cause cause = name == "CUDACXX" ? Cause::cuda_home_invalid : Cause::host_compiler_missing;
    verdict.with(
        Finding(cause,
                formatted("{} names a compiler that is not there, so CMake builds fail", name))
            .as(Severity::warning)
            .about(SubjectKind::variable, name)
            .because(formatted("{} is {}", name, facts.session.value(name)))
            .fix(set_variable("Let CMake find the compiler itself.", name, std::nullopt)));
  }
  return verdict;
}

Finding unsupported_compiler(const CompilerFacts& facts, const Compiler& compiler,
                             std::optional<int> passed_limit) {
  const char* fault = passed_limit ? "too new for" : "not supported by";
  Finding finding(Cause::host_compiler_unsupported,
                  formatted("{} is {} CUDA {}", compiler_name(compiler), fault,
                            facts.nvcc.version.value_or(Version{})));
  finding.about(SubjectKind::file, compiler.path)
      .because("nvcc's host compiler is " + compiler.path);
  blame_compiler_setting(finding, facts.host);
  if (passed_limit) {
    finding.because(
        formatted("this toolkit accepts {} up to version {}", compiler.family, *passed_limit));
  } else {
    finding.as(Confidence::likely);
  }
  if (is_refused(facts.build_errors())) finding.because(first_error(facts.build->result));
  const auto is_another = [&](const Compiler& other) {
    return other.family != compiler.family || other.version != compiler.version;
  };
  return finding.fix(use_other_compiler(facts, is_another)).fix(install_compiler(facts, true));
}

// A real build outranks the limits: distributions patch them, and users override them on purpose.
Verdict judge_compiler_supported(const CompilerFacts& facts) {
  if (facts.build.is_unknown()) return not_read(facts.build.why());
  const HostCompiler& host = facts.host;
  if (!facts.builds() && host.compiler && host.compiler->query.timed_out) {
    return cannot_tell("the deadline came before {} answered", host.compiler->path);
  }
  if (facts.on_windows()) return msvc_supported(facts);
  const bool usable =
      host.compiler && host.compiler->query.succeeded && host.missing_linker.empty();
  if (!facts.builds() && !usable) return found(no_compiler(facts).as_symptom());

  const Compiler compiler = host.compiler.value_or(Compiler{.path = host.named});
  std::optional<int> passed_limit = newest_accepted(facts.nvcc, compiler.family);
  if (compiler.version.major <= passed_limit) passed_limit.reset();
  if (passed_limit && facts.build && facts.build->result.timed_out) {
    return cannot_tell("the deadline came before nvcc showed whether it takes {}",
                       compiler_name(compiler));
  }
  if (!facts.builds() && (passed_limit || is_refused(facts.build_errors()))) {
    return found(unsupported_compiler(facts, compiler, passed_limit));
  }
  std::string summary = compiler_name(compiler);
  if (compiler.target.known()) summary += formatted(", {}-bit", compiler.target.bits);
  if (passed_limit) summary += ", which works though newer than the toolkit supports";
  return pass("{}", summary).add(judge_cmake_variables(facts));
}

}  // namespace

Check compiler_supported() {
  return {.question = "Is there a host compiler that this toolkit accepts?",
          .rule = judge_compiler_supported,
          .scope = Scope::build,
          .explained_by = {CheckId::compiler_bitness},
          .provides = "a host compiler"};
}

}  // namespace doctor::checks
