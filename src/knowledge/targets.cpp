#include "knowledge/targets.hpp"

#include <algorithm>

#include "knowledge/releases.hpp"
#include "util/lists.hpp"

namespace doctor::knowledge {

std::vector<int> supported_targets(const std::vector<int>& listed, std::optional<Version> cuda) {
  if (!listed.empty() || !cuda) return listed;
  const ToolkitRelease* release = toolkit_release(*cuda);
  if (release == nullptr) return {};
  std::vector<int> targets;
  for (int sm = release->oldest_sm; sm <= release->newest_sm; ++sm) {
    const Architecture* known = architecture(sm);
    if (known != nullptr && known->compiled_by(*cuda)) targets.push_back(sm);
  }
  return targets;
}

std::optional<int> target_for(int gpu_sm, const std::vector<int>& targets) {
  std::optional<int> closest;
  for (const int target : targets) {
    if (cubin_runs_on(target, gpu_sm) && target > closest.value_or(0)) closest = target;
  }
  return closest;
}

std::vector<int> choose_targets(const std::vector<int>& gpu_sms,
                                const std::vector<int>& supported) {
  std::vector<int> chosen;
  for (const int sm : gpu_sms) {
    if (const auto target = target_for(sm, supported)) add_once(chosen, *target);
  }
  if (chosen.empty() && !supported.empty()) chosen.push_back(std::ranges::min(supported));
  return chosen;
}

}  // namespace doctor::knowledge
