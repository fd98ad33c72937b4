#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {
namespace {

std::string component_of(const ToolkitPart& part) {
  if (contains(part.name, "runtime")) return "cudart-dev";
  if (is_one_of(part.name, {"cicc", "libdevice"})) return "nvvm";
  return part.name == "compiler headers" ? "crt" : "nvcc";
}

Verdict judge_toolkit_complete(const Machine& machine, const Nvcc& nvcc, const Toolkits& toolkits,
                               const Observed<NvccBuild>& build) {
  if (!nvcc.version_query.succeeded) return skip("not checked: nvcc does not run");
  if (!build || build->result.timed_out) return skip("not checked: needs the build to end");
  const bool builds = build->result.succeeded;
  std::vector<ToolkitPart> missing = nvcc.parts;
  // A build that works has found its parts somewhere. Only libdevice can be missed until a kernel
  // does maths.
  std::erase_if(missing, [&](const ToolkitPart& part) {
    return part.present || (builds && part.name != "libdevice");
  });
  if (nvcc.parts.empty()) return skip("not checked: its parts were not looked for");
  if (missing.empty()) return pass("headers, compilers and runtime are all there");

  Strings names;
  Finding finding(Cause::toolkit_incomplete, "");
  for (const ToolkitPart& part : missing) {
    names.push_back(part.name);
    finding.about(SubjectKind::file, part.path).because("missing: " + part.path);
  }
  finding.summary = formatted("{} lacks its {}", toolkit_name(nvcc.toolkit), join(names, ", "));
  if (!builds) finding.because(first_error(build->result));
  return found(finding.as_warning_if(builds)
                   .fix(install_component(machine, nvcc.toolkit, nvcc.version,
                                          component_of(missing.front())))
                   .fix(use_other_toolkit(machine, toolkits, [](Version) { return true; })));
}

}  // namespace

Check toolkit_complete() {
  return {.question = "Does the toolkit have all the parts that a build needs?",
          .rule = judge_toolkit_complete,
          .scope = Scope::build};
}

}  // namespace doctor::checks
