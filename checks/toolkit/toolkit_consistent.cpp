#include "checks/fixes/toolkit_fixes.hpp"
#include "checks/rules.hpp"

namespace doctor::checks {
namespace {

// The flags without the -I that leads to `folder`, in either spelling.
std::optional<std::string> without_include(const std::string& flags, const std::string& folder) {
  Strings kept;
  const Strings words = words_of(flags);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool split_option = words[i] == "-I" && i + 1 < words.size();
    const std::string named =
        split_option ? words[i + 1] : (words[i].starts_with("-I") ? words[i].substr(2) : "");
    if (named.empty() || path::tidy(named) != path::tidy(folder)) {
      kept.push_back(words[i]);
    } else if (split_option) {
      ++i;
    }
  }
  return kept.empty() ? std::nullopt : std::optional(join(kept, " "));
}

Finding foreign_part(const Machine& machine, const Nvcc& nvcc, const ToolkitPart& part) {
  const auto& session = machine.or_empty<Session>();
  const std::string folder = path::parent(part.path);
  Finding finding(Cause::toolkit_mixed,
                  formatted("nvcc {} uses the {} of CUDA {}", nvcc.version.value_or(Version{}),
                            part.name, part.version.value_or(Version{})));
  finding.about(SubjectKind::file, part.path)
      .because("nvcc is " + nvcc.toolkit.nvcc)
      .because(formatted("from the other toolkit: {}", part.path));
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    if (!contains(session.value(variable), folder)) continue;
    finding.about(SubjectKind::variable, variable)
        .because(formatted("{} is {}", variable, session.value(variable)))
        .fix(set_variable(formatted("Take the other toolkit's headers out of {}.", variable),
                          variable, without_include(session.value(variable), folder)));
  }
  return finding.fix(install_component(machine, nvcc.toolkit, nvcc.version,
                                       part.name == "ptxas" ? "nvcc" : "cudart-dev"));
}

}  // namespace

Verdict toolkit_consistent(const Machine& machine, const Nvcc& nvcc,
                           const Observed<NvccBuild>& build) {
  if (!nvcc.version) return skip("not checked: nvcc does not tell its version");
  const bool builds = build && build->result.succeeded;
  Verdict verdict = pass("nvcc, ptxas and the headers are all CUDA {}", *nvcc.version);
  for (const ToolkitPart& part : nvcc.parts) {
    if (!part.version || part.version == nvcc.version) continue;
    // Packages of one major version are made to work together.
    if (builds && part.version->major == nvcc.version->major) {
      verdict.summary = formatted("nvcc is CUDA {}, and works with the {} of {}", *nvcc.version,
                                  part.name, *part.version);
    } else {
      verdict.with(
          foreign_part(machine, nvcc, part).as(builds ? Severity::warning : Severity::error));
    }
  }
  const auto& runtime = nvcc.loaded_runtime;
  const auto loaded =
      runtime && contains(runtime->version, ".") ? Version::parse(runtime->version) : std::nullopt;
  if (loaded && loaded < nvcc.version && runtime->origin == LibraryOrigin::library_path) {
    Finding older(Cause::toolkit_mixed,
                  formatted("programs built with CUDA {} load the older runtime library of {}",
                            *nvcc.version, *loaded));
    blame_library(older, *runtime, "the older runtime");
    verdict.with(
        older.as(Severity::warning).fix(stop_loading(machine, *runtime, "the older runtime")));
  }
  return verdict;
}

}  // namespace doctor::checks
