#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {
namespace {

std::string_view what_is_wrong(HomeTarget target) {
  switch (target) {
    case HomeTarget::missing: return "names a folder that does not exist";
    case HomeTarget::inside_toolkit: return "names a part of the toolkit, not its top folder";
    case HomeTarget::list: return "is a list, and must be one folder";
    case HomeTarget::other: return "names a folder that holds no CUDA toolkit";
    default: return {};
  }
}

Fix point_at_toolkit(const ToolkitSetting& setting, const Toolkits& toolkits) {
  std::string root = setting.root;
  if (root.empty() && toolkits.active() != nullptr) root = toolkits.active()->root;
  if (root.empty()) {
    return set_variable("No toolkit is installed, so unset it.", setting.name, std::nullopt);
  }
  return set_variable("Point it at the toolkit's top folder.", setting.name, root);
}

Verdict judge_setting(const ToolkitSetting& setting, const Toolkits& toolkits) {
  const std::string value = formatted("{} is {}", setting.name, setting.value);
  if (setting.target == HomeTarget::unreadable || !is_known(setting.target)) {
    return {.closed = {value + ", which can't be read"}};
  }
  const bool is_option = setting.name == ToolkitLead{FoundBy::option}.str();
  std::string_view wrong = what_is_wrong(setting.target);
  if (is_option && setting.target == HomeTarget::runtime) wrong = "names a folder without nvcc";
  if (wrong.empty()) return pass("{}", value);

  Finding finding(Cause::cuda_home_invalid, formatted("{} {}", setting.name, wrong));
  finding.because(value);
  if (is_option) {
    return found(finding.about(SubjectKind::file, setting.value)
                     .fix(advise("Name the folder that holds bin/nvcc.")));
  }
  // Most build scripts read CUDA_HOME, and on Windows CUDA_PATH; only a few packages read the
  // others.
  const bool widely_read = setting.name == "CUDA_HOME" ||
                           (setting.name == "CUDA_PATH" && path::is_windows(setting.value));
  if (!widely_read) finding.as(Severity::warning);
  return found(
      finding.about(SubjectKind::variable, setting.name).fix(point_at_toolkit(setting, toolkits)));
}

Verdict judge_environment_cuda_home(const Toolkits& toolkits) {
  if (toolkits.settings.empty()) return pass("CUDA_HOME is not set, and need not be");
  Verdict verdict;
  for (const ToolkitSetting& setting : toolkits.settings) {
    verdict.add(judge_setting(setting, toolkits));
  }
  return verdict;
}

}  // namespace

Check environment_cuda_home() {
  return {.question = "Do CUDA_HOME, CUDA_PATH and CUDA_ROOT name a toolkit?",
          .rule = judge_environment_cuda_home,
          .scope = Scope::build};
}

}  // namespace doctor::checks
