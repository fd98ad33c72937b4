#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {
namespace {

Finding not_installed(const Machine& machine, const Toolkits& toolkits,
                      const Observed<DriverApi>& driver, const Observed<PythonPackages>& packages) {
  Finding finding(Cause::nvcc_not_found,
                  "no CUDA compiler (nvcc) is installed; prebuilt programs need none");
  finding.only_if_needed = true;
  finding.about(SubjectKind::variable, "PATH")
      .because("there is no nvcc on PATH, in CUDA_HOME or in the usual folders");
  std::optional<Version> release = fitting_release(driver);
  const auto of_torch = packages ? packages->torch_cuda() : std::nullopt;
  if (of_torch && (!release || of_torch->major <= release->major)) {
    finding.because(formatted("torch is built for CUDA {}, and builds extensions only with CUDA {}",
                              *of_torch, of_torch->major));
    release = std::min(*of_torch, release.value_or(*of_torch));
  }
  return finding.fix(install_toolkit(machine, release, toolkits.modules));
}

Finding off_path(const Session& session, const Toolkit& toolkit) {
  Finding finding(Cause::nvcc_not_found, "nvcc is installed, but not on PATH");
  finding.about(SubjectKind::variable, "PATH")
      .about(SubjectKind::file, toolkit.nvcc)
      .because("no folder on PATH holds nvcc")
      .because("it is here: " + toolkit.nvcc);
  if (session.is_set("SUDO_USER")) finding.because("sudo replaces PATH with its own");
  return finding.fix(
      put_first(session, "Put its folder on PATH.", "PATH", path::parent(toolkit.nvcc)));
}

Verdict judge_toolkit_nvcc_on_path(const Machine& machine, const Toolkits& toolkits,
                                   const Hint<DriverApi>& driver,
                                   const Hint<PythonPackages>& packages) {
  const auto& session = machine.session;
  const Toolkit* active = toolkits.active();
  if (active == nullptr) {
    return found(not_installed(machine, toolkits, driver, packages).as_symptom());
  }
  const std::string others =
      toolkits.all.size() > 1 ? formatted(" ({} more installed)", toolkits.all.size() - 1) : "";
  if (active->found_through(FoundBy::option)) {
    return pass("{}, chosen by --cuda-home{}", toolkit_name(*active), others);
  }
  if (!active->found_through(FoundBy::path)) return found(off_path(session, *active));

  Finding mixed(
      Cause::toolkit_mixed,
      "nvcc on PATH belongs to another toolkit than the one that build scripts are pointed to");
  Fix repoint{.description = formatted("Point everything at {}.", toolkit_name(*active))};
  mixed.as(Severity::warning).because(formatted("PATH leads to {}", toolkit_name(*active)));
  for (const ToolkitSetting& setting : toolkits.settings) {
    if (setting.target != HomeTarget::toolkit) continue;
    const Toolkit* named = toolkits.at(setting.root);
    if (named == nullptr || !named->version || !active->version ||
        named->version == active->version) {
      continue;
    }
    mixed.about(SubjectKind::variable, setting.name)
        .because(formatted("{} leads to {}", setting.name, toolkit_name(*named)));
    repoint.environment[setting.name] = active->root;
  }
  if (!repoint.environment.empty()) return found(mixed.fix(repoint));
  return pass("{}, nvcc on PATH{}", toolkit_name(*active), others);
}

}  // namespace

Check toolkit_nvcc_on_path() {
  return {.question = "Is nvcc on PATH, and is it the toolkit's that other settings point to?",
          .rule = judge_toolkit_nvcc_on_path,
          .scope = Scope::build,
          .explained_by = {CheckId::environment_cuda_home},
          .provides = "nvcc"};
}

}  // namespace doctor::checks
