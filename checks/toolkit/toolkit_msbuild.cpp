#include "checks/fixes/toolkit_fixes.hpp"
#include "util/path.hpp"

namespace doctor::checks {
namespace {

// CUDA's installer copies these files only into a Visual Studio that is there before it, and never
// into Build Tools.
Verdict judge_toolkit_msbuild(const Machine& machine, const Nvcc& nvcc,
                              const VisualStudios& studios) {
  const auto* studio = first_where(
      studios.all, [](const VisualStudio& each) { return !each.msbuild_extensions.empty(); });
  if (studio == nullptr || !nvcc.version || nvcc.toolkit.source != ToolkitSource::nvidia) {
    return skip("not checked: needs Visual Studio and a toolkit from NVIDIA's installer");
  }
  for (const VisualStudio& each : studios.all) {
    if (has(each.cuda_integrations, *nvcc.version)) {
      return pass("{} has CUDA {}'s MSBuild files", each.name, *nvcc.version);
    }
  }
  const std::string targets =
      path::join(studio->msbuild_extensions, formatted("CUDA {}.targets", *nvcc.version));
  const std::string files =
      path::join(nvcc.toolkit.root, "extras/visual_studio_integration/MSBuildExtensions/*");
  return pass("nvcc does without")
      .with(Finding(Cause::toolkit_incomplete,
                    "Visual Studio's projects can't use this toolkit; CMake then says \"No CUDA "
                    "toolset found\"")
                .as(Severity::note)
                .about(SubjectKind::file, targets)
                .because("missing: " + targets)
                .fix(as_root(machine,
                             "Copy the toolkit's MSBuild files there, or have CMake use Ninja.",
                             {formatted("copy {} {}", word(machine, files),
                                        word(machine, studio->msbuild_extensions))})));
}

}  // namespace

Check toolkit_msbuild() {
  return {.question = "On Windows, can Visual Studio's projects use the toolkit?",
          .rule = judge_toolkit_msbuild,
          .scope = Scope::build,
          .only_on = System::windows};
}

}  // namespace doctor::checks
