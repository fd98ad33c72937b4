#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {
namespace {

// The flags without the -I that leads to `folder`, in either spelling.
std::string without_include(const std::string& flags, const std::string& folder) {
  Strings kept;
  const Strings words = words_of(flags);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool split_option = words[i] == "-I" && i + 1 < words.size();
    std::string named;
    if (words[i].starts_with("-I")) named = words[i].substr(2);
    if (split_option) named = words[i + 1];
    if (named.empty() || path::tidy(named) != path::tidy(folder)) {
      kept.push_back(words[i]);
    } else if (split_option) {
      ++i;
    }
  }
  return join(kept, " ");
}

Finding foreign_part(const Machine& machine, const Nvcc& nvcc, const ToolkitPart& part) {
  const auto& session = machine.session;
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
        .fix(set_or_unset(formatted("Take the other toolkit's headers out of {}.", variable),
                          variable, without_include(session.value(variable), folder)));
  }
  return finding.fix(install_component(machine, nvcc.toolkit, nvcc.version,
                                       part.name == "ptxas" ? "nvcc" : "cudart-dev"));
}

Verdict judge_part(const Machine& machine, const Nvcc& nvcc, Version version,
                   const ToolkitPart& part, bool builds) {
  if (!part.version) return {};
  if (part.version == version) return pass("");
  if (!builds) return found(foreign_part(machine, nvcc, part));
  if (part.version->major != version.major) {
    return found(foreign_part(machine, nvcc, part).as(Severity::warning));
  }
  // Packages of one major version are made to work together.
  return pass("nvcc is CUDA {}, and works with the {} of {}", version, part.name, *part.version);
}

Verdict judge_loaded_runtime(const Machine& machine, Version version,
                             const std::optional<LibraryFile>& runtime) {
  if (!runtime || runtime->origin != LibraryOrigin::library_path ||
      !contains(runtime->version, ".")) {
    return {};
  }
  const auto loaded = Version::parse(runtime->version);
  if (!loaded || *loaded >= version) return {};
  Finding older(Cause::toolkit_mixed,
                formatted("programs built with CUDA {} load the older runtime library of {}",
                          version, *loaded));
  blame_library(older, *runtime, "the older runtime");
  return found(
      older.as(Severity::warning).fix(stop_loading(machine, *runtime, "the older runtime")));
}

Verdict judge_toolkit_consistent(const Machine& machine, const Nvcc& nvcc,
                                 const Observed<NvccBuild>& build) {
  if (!nvcc.version) return skip("not checked: nvcc does not tell its version");
  if (build.is_unknown()) return not_read(build.why());
  const bool mixed = std::ranges::any_of(nvcc.parts, [&](const ToolkitPart& part) {
    return part.version && part.version != nvcc.version;
  });
  if (mixed && build && build->result.timed_out) {
    return cannot_tell("the deadline came before the build showed whether the parts fit");
  }
  Verdict verdict;
  for (const ToolkitPart& part : nvcc.parts) {
    verdict.add(judge_part(machine, nvcc, *nvcc.version, part, build && build->result.succeeded));
  }
  if (verdict.passes.empty()) verdict.add(skip("not checked: no part tells its version"));
  if (!mixed) {
    verdict.summed_up(formatted("nvcc, ptxas and the headers are all CUDA {}", *nvcc.version));
  }
  return verdict.add(judge_loaded_runtime(machine, *nvcc.version, nvcc.loaded_runtime));
}

}  // namespace

Check toolkit_consistent() {
  return {.question = "Do nvcc, its tools, headers and runtime come from one toolkit?",
          .rule = judge_toolkit_consistent,
          .scope = Scope::build};
}

}  // namespace doctor::checks
