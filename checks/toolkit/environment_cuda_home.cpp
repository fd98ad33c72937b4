#include "checks/fixes/toolkit_fixes.hpp"
#include "checks/rules.hpp"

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

}  // namespace

Verdict environment_cuda_home(const Toolkits& toolkits) {
  if (toolkits.settings.empty()) return pass("CUDA_HOME is not set, and need not be");
  Verdict verdict =
      pass("{} is {}", toolkits.settings.front().name, toolkits.settings.front().value);
  for (const ToolkitSetting& setting : toolkits.settings) {
    const bool is_option = setting.name == "--cuda-home";
    const std::string_view wrong = is_option && setting.target == HomeTarget::runtime
                                       ? "names a folder without nvcc"
                                       : what_is_wrong(setting.target);
    if (wrong.empty()) continue;
    Finding finding(Cause::cuda_home_invalid, formatted("{} {}", setting.name, wrong));
    finding
        .about(is_option ? SubjectKind::file : SubjectKind::variable,
               is_option ? setting.value : setting.name)
        .because(formatted("{} is {}", setting.name, setting.value));
    const std::string right = !setting.root.empty()
                                  ? setting.root
                                  : (toolkits.active() != nullptr ? toolkits.active()->root : "");
    if (is_option) {
      finding.fix(advise("Name the folder that holds bin/nvcc."));
    } else if (right.empty()) {
      finding.fix(
          set_variable("No toolkit is installed, so unset it.", setting.name, std::nullopt));
    } else {
      finding.fix(set_variable("Point it at the toolkit's top folder.", setting.name, right));
    }
    // Most build scripts read CUDA_HOME, and on Windows CUDA_PATH; only a few packages read the
    // others.
    const bool widely_read = setting.name == "CUDA_HOME" ||
                             (setting.name == "CUDA_PATH" && path::is_windows(setting.value));
    verdict.with(finding.as(is_option || widely_read ? Severity::error : Severity::warning));
  }
  return verdict;
}

}  // namespace doctor::checks
