#include "checks/fixes/toolkit_fixes.hpp"
#include "checks/rules.hpp"
#include "checks/toolkit/msvc.hpp"

namespace doctor::checks {
namespace {

Finding no_compiler(const Machine& machine, const Nvcc& nvcc, const HostCompiler& host,
                    const OtherCompilers& others) {
  Finding finding(Cause::host_compiler_missing,
                  "nvcc finds no C++ compiler, and can build nothing without one");
  blame_compiler_setting(finding, host);
  if (host.compiler && !host.compiler->query.succeeded) {
    finding.about(SubjectKind::file, host.compiler->path)
        .because(formatted("{} can't compile C++: {}", host.compiler->path,
                           first_error(host.compiler->query)));
  } else if (host.named_by == "PATH") {
    finding.about(SubjectKind::variable, "PATH")
        .because(formatted("there is no {} on PATH", host.compiler ? "g++" : "gcc"));
  } else {
    finding.about(SubjectKind::file, host.named).because("there is no such compiler");
  }
  const auto& session = machine.or_empty<Session>();
  if (host.named_by == "NVCC_CCBIN")
    finding.fix(set_variable("Let nvcc use the compiler on PATH.", "NVCC_CCBIN", std::nullopt));
  // g++ also needs its assembler and linker, which are on PATH or nowhere.
  if (host.named_by == "PATH" && !host.compiler &&
      std::ranges::any_of(others.all, [](const Compiler& c) { return c.path == "/usr/bin/g++"; })) {
    finding.fix(put_last(session, "Put the system's compiler on PATH.", "PATH", "/usr/bin"));
  }
  return finding.fix(use_other_compiler(machine, nvcc, host, others))
      .fix(install_compiler(machine, nvcc, host, false));
}

// nvcc parses the C++ library's headers itself, so one that is too new breaks it whatever the
// version test says.
bool fails_in_library_headers(const ProgramResult& result) {
  return contains(line_with(result.output, {"error"}), "/include/c++/");
}

void judge_cmake_variables(const Machine& machine, const HostCompiler& host, Verdict& verdict) {
  for (const std::string& name : host.dangling_variables) {
    verdict.with(
        Finding(name == "CUDACXX" ? Cause::cuda_home_invalid : Cause::host_compiler_missing,
                formatted("{} names a compiler that is not there, so CMake builds fail", name))
            .as(Severity::warning)
            .about(SubjectKind::variable, name)
            .because(formatted("{} is {}", name, machine.or_empty<Session>().value(name)))
            .fix(set_variable("Let CMake find the compiler itself.", name, std::nullopt)));
  }
}

}  // namespace

// A real build outranks the limits: distributions patch them, and users override them on purpose.
Verdict compiler_supported(const CompilerFacts& facts, const Nvcc& nvcc, const HostCompiler& host) {
  if (on_windows(facts)) return msvc_supported(facts, nvcc, host);
  const Machine machine = facts;
  const NvccBuild* build = facts.find<NvccBuild>();
  const OtherCompilers& others = facts.or_empty<OtherCompilers>();
  const bool builds = build != nullptr && build->result.succeeded;
  if (!builds && host.compiler && host.compiler->query.timed_out) {
    return cannot_tell("the deadline came before {} answered", host.compiler->path);
  }
  if (!builds &&
      (!host.compiler || !host.compiler->query.succeeded || !host.missing_linker.empty())) {
    return found(no_compiler(machine, nvcc, host, others).as_symptom());
  }
  const Compiler compiler = host.compiler.value_or(Compiler{.path = host.named});
  const auto newest = newest_accepted(nvcc, compiler.family);
  const bool too_new = newest && compiler.version.major > *newest;
  const bool refused =
      build != nullptr && build->result.failed() &&
      (contains_any(build->result.output, {"unsupported GNU version", "unsupported clang version",
                                           "Host compiler targets unsupported OS"}) ||
       fails_in_library_headers(build->result));
  if (builds || (!too_new && !refused)) {
    Verdict verdict =
        pass("{}{}{}", compiler_name(compiler),
             compiler.target.known() ? formatted(", {}-bit", compiler.target.bits) : "",
             too_new ? ", which works though newer than the toolkit supports" : "");
    judge_cmake_variables(machine, host, verdict);
    return verdict;
  }
  Finding finding(
      Cause::host_compiler_unsupported,
      formatted("{} is {} CUDA {}", compiler_name(compiler),
                too_new ? "too new for" : "not supported by", nvcc.version.value_or(Version{})));
  finding.about(SubjectKind::file, compiler.path)
      .because("nvcc's host compiler is " + compiler.path)
      .as(too_new ? Confidence::confirmed : Confidence::likely);
  blame_compiler_setting(finding, host);
  if (too_new)
    finding.because(
        formatted("this toolkit accepts {} up to version {}", compiler.family, *newest));
  if (refused) finding.because(first_error(build->result));
  const auto is_another = [&](const Compiler& other) {
    return other.family != compiler.family || other.version != compiler.version;
  };
  return found(finding.fix(use_other_compiler(machine, nvcc, host, others, is_another))
                   .fix(install_compiler(machine, nvcc, host, true)));
}

}  // namespace doctor::checks
