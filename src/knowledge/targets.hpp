#pragma once

#include <optional>
#include <vector>

#include "util/version.hpp"

namespace doctor::knowledge {

/// A cubin runs on its own major version, from its own minor version up.
constexpr bool cubin_runs_on(int cubin_sm, int gpu_sm) {
  return cubin_sm / 10 == gpu_sm / 10 && cubin_sm <= gpu_sm;
}

/// The architectures that a compiler listed, or where it could not, those that its release is known
/// to have.
std::vector<int> supported_targets(const std::vector<int>& listed, std::optional<Version> cuda);
/// The closest of the targets whose cubin runs on the GPU.
std::optional<int> target_for(int gpu_sm, const std::vector<int>& targets);
/// What to compile for: a target for each GPU that has one; the oldest target where none has.
std::vector<int> choose_targets(const std::vector<int>& gpu_sms, const std::vector<int>& supported);

}  // namespace doctor::knowledge
