#include "checks/toolkit/msvc.hpp"

#include "checks/fixes/compiler_fixes.hpp"
#include "knowledge/releases.hpp"
#include "util/path.hpp"

namespace doctor::checks {
namespace {

int msc_ver(const Compiler& compiler) {
  return 100 * compiler.version.major + compiler.version.minor;
}

// The toolkit's own header knows best.
knowledge::MsvcRange accepted_range(const Nvcc& nvcc) {
  if (nvcc.oldest_msvc && nvcc.newest_msvc) return {*nvcc.oldest_msvc, *nvcc.newest_msvc};
  return knowledge::msvc_range(nvcc.version.value_or(Version{}));
}

bool is_accepted(const Nvcc& nvcc, const Compiler& compiler) {
  return compiler.family == CompilerFamily::msvc && accepted_range(nvcc).holds(msc_ver(compiler));
}

std::vector<Compiler> installed_msvcs(const CompilerFacts& facts) {
  std::vector<Compiler> compilers;
  for (const VisualStudio& studio : facts.studios_seen()) append(compilers, studio.compilers);
  std::ranges::stable_sort(compilers, std::greater{}, &Compiler::version);
  return compilers;
}

Fix add_to_studio(const CompilerFacts& facts, const VisualStudio& studio, std::string_view what,
                  std::string_view component) {
  return as_root(facts, formatted("Add {} to {}. Then run cuda-doctor again.", what, studio.name),
                 {formatted("{} modify --installPath {} --add Microsoft.VisualStudio.{} --passive",
                            program_word(facts, facts.studios->installer), word(facts, studio.root),
                            component)});
}

Fix install_msvc(const CompilerFacts& facts) {
  for (const VisualStudio& studio : facts.studios_seen()) {
    const auto accepted = [&](const Compiler& compiler) {
      return is_accepted(facts.nvcc, compiler);
    };
    if (std::ranges::any_of(studio.compilers, accepted)) {
      return add_to_studio(facts, studio, "the x64 C++ tools", "Component.VC.Tools.x86.x64");
    }
  }
  // The last compilers of Visual Studio 2022 and 2019, which their installers now bring.
  const knowledge::MsvcRange range = accepted_range(facts.nvcc);
  int year = 2017;
  if (range.holds(1929)) year = 2019;
  if (range.holds(1944)) year = 2022;
  for (const VisualStudio& studio : facts.studios_seen()) {
    if (!contains(studio.name, std::to_string(year))) continue;
    return add_to_studio(
        facts, studio, "the C++ tools",
        formatted("Workload.{} --includeRecommended",
                  contains(studio.root, "BuildTools") ? "VCTools" : "NativeDesktop"));
  }
  return as_root(
      facts,
      formatted("Install Microsoft's Build Tools {} for C++; other compilers may stay. Then run "
                "cuda-doctor again.",
                year),
      {formatted("winget install Microsoft.VisualStudio.{}.BuildTools --override \"--passive "
                 "--wait --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended\"",
                 year)});
}

Finding wrong_version(const CompilerFacts& facts, const Compiler& compiler) {
  const knowledge::MsvcRange range = accepted_range(facts.nvcc);
  const bool too_old = msc_ver(compiler) < range.oldest;
  Finding finding(
      Cause::host_compiler_unsupported,
      formatted("Visual Studio's compiler, {}, is too {} for CUDA {}", compiler_name(compiler),
                too_old ? "old" : "new", facts.nvcc.version.value_or(Version{})));
  finding.about(SubjectKind::file, compiler.path)
      .because(formatted("{} has _MSC_VER {}", compiler.path, msc_ver(compiler)));
  if (!range.holds(msc_ver(compiler))) {
    finding.because(formatted("this toolkit accepts {} to {}", range.oldest, range.newest));
  }
  blame_compiler_setting(finding, facts.host);
  finding.fix(get_msvc(facts));
  const auto takes_it = [&](Version cuda) {
    return cuda > facts.nvcc.version && knowledge::msvc_range(cuda).newest > range.newest &&
           knowledge::msvc_range(cuda).holds(msc_ver(compiler));
  };
  const auto releases = knowledge::toolkit_releases();
  const auto* later =
      first_where(releases, [&](const auto& release) { return takes_it(release.cuda); });
  if (too_old || later == nullptr) return finding;
  if (facts.toolkits) finding.fix(use_other_toolkit(facts, *facts.toolkits, takes_it));
  return finding.fix(advise(
      formatted("Install CUDA {} or later, if the driver and the GPU support it.", later->cuda)));
}

Finding other_makers_compiler(const CompilerFacts& facts, const Compiler& compiler) {
  Finding finding(
      Cause::host_compiler_unsupported,
      formatted("on Windows nvcc needs Microsoft's compiler, cl.exe, and can't use {}",
                compiler.family == CompilerFamily::gcc ? "MinGW" : path::name(compiler.path)));
  finding.about(SubjectKind::file, compiler.path).because("the compiler here is " + compiler.path);
  blame_compiler_setting(finding, facts.host);
  return finding.fix(get_msvc(facts));
}

// Names what would still be wrong with the installed compilers on PATH, rather than only that none
// is there.
Finding no_cl(const CompilerFacts& facts) {
  if (auto finding = no_msvc_for_this_cpu(facts)) return *finding;
  const auto others = facts.others_seen();
  const auto* usable =
      first_where(others, [&](const Compiler& other) { return is_accepted(facts.nvcc, other); });
  if (usable == nullptr && !others.empty()) {
    if (others.front().family == CompilerFamily::msvc) return wrong_version(facts, others.front());
    return other_makers_compiler(facts, others.front());
  }
  Finding finding(Cause::host_compiler_missing,
                  "nvcc finds no cl.exe, and can build nothing without it");
  blame_compiler_setting(finding, facts.host);
  if (facts.host.named_by == "PATH") {
    finding.about(SubjectKind::variable, "PATH").because("no folder on PATH holds cl.exe");
    if (usable != nullptr) {
      finding.summary = "Microsoft's compiler, cl.exe, is installed, but not on PATH";
    }
  } else {
    finding.about(SubjectKind::file, facts.host.named).because("there is no such compiler");
  }
  if (usable != nullptr) finding.because("it is here: " + usable->path);
  if (usable == nullptr) finding.because("no Visual Studio here has the C++ tools");
  return finding.fix(get_msvc(facts));
}

// A cl.exe that is on PATH by itself lacks the DLLs, headers and libraries that vcvars64.bat leads
// it to.
std::optional<Finding> not_set_up(const CompilerFacts& facts, const Compiler& compiler) {
  const std::string output = facts.build_errors();
  const std::string sdk_file =
      line_with(output, {"'corecrt.h'", "'stdio.h'", "'stddef.h'", "'crtdefs.h'", "'uuid.lib'",
                         "'kernel32.lib'", "'libucrt.lib'"});
  std::string complaint = sdk_file;
  if (complaint.empty()) {
    complaint = line_with(output, {"no include path set", "Could not set up the environment",
                                   "configuration file", "'LIBCMT.lib'", "'vcruntime.h'"});
  }
  if (!compiler.query.succeeded) {
    complaint = formatted("{} does not run: {}", compiler.path, first_error(compiler.query));
  }
  if (complaint.empty()) return std::nullopt;
  const auto studios = facts.studios_seen();
  Finding finding(Cause::host_compiler_missing, "cl.exe is there, but not the files that it needs");
  finding.about(SubjectKind::file, compiler.path).because(shortened(complaint, 400));
  if (sdk_file.empty() || studios.empty() || !facts.studios->sdks.empty()) {
    return finding.fix(get_msvc(facts));
  }
  finding.summary = "the Windows SDK is missing, which holds cl.exe's C headers and libraries";
  return finding.fix(
      add_to_studio(facts, studios.front(), "the Windows SDK", "Component.Windows11SDK.22621"));
}

}  // namespace

std::vector<Fix> get_msvc(const CompilerFacts& facts) {
  const bool library_too_new = contains(facts.build_errors(), "STL1002");
  std::vector<Fix> fixes = use_other_compiler(facts, [&](const Compiler& other) {
    return is_accepted(facts.nvcc, other) && !(library_too_new && facts.host.compiler &&
                                               other.version >= facts.host.compiler->version);
  });
  if (fixes.empty()) fixes.push_back(install_msvc(facts));
  return fixes;
}

std::optional<Finding> no_msvc_for_this_cpu(const CompilerFacts& facts) {
  const BinaryKind& native = facts.platform.native;
  const std::vector<Compiler> installed = installed_msvcs(facts);
  if (installed.empty() || std::ranges::any_of(installed, [&](const Compiler& c) {
        return !c.target.differs_from(native);
      })) {
    return std::nullopt;
  }
  const Compiler& only = facts.host.compiler ? *facts.host.compiler : installed.front();
  return Finding(Cause::bitness_mismatch,
                 formatted("Visual Studio has a compiler only for {}, and CUDA here is {}",
                           installed.front().target, native))
      .about(SubjectKind::file, only.path)
      .because(formatted("{} makes {} code", only.path, installed.front().target))
      .because(facts.python_bitness())
      .fix(install_msvc(facts));
}

Verdict msvc_supported(const CompilerFacts& facts) {
  if (!facts.host.compiler) {
    if (facts.builds()) return pass("nvcc finds one by itself");
    // What is wrong depends on what else is installed.
    if (const Missing* why = first_unknown(facts.others, facts.studios)) {
      return cannot_tell("nvcc finds no cl.exe, and the other compilers are unknown: {}",
                         why->detail);
    }
    return found(no_cl(facts).as_symptom());
  }
  const Compiler& compiler = *facts.host.compiler;
  if (!facts.builds()) {
    if (compiler.family != CompilerFamily::msvc) {
      return found(other_makers_compiler(facts, compiler));
    }
    // STL1002: a newer C++ library refuses the toolkit, in its turn.
    const std::string refusal =
        line_with(facts.build_errors(), {"unsupported Microsoft Visual Studio version", "STL1002"});
    if (compiler.query.succeeded && (!is_accepted(facts.nvcc, compiler) || !refusal.empty())) {
      return found(wrong_version(facts, compiler)
                       .because(shortened(before(refusal, " The nvcc flag"), 400)));
    }
    if (auto finding = not_set_up(facts, compiler)) return found(finding->as_symptom());
  }
  return pass("{}, {}-bit", compiler_name(compiler), compiler.target.bits);
}

}  // namespace doctor::checks
