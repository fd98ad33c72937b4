#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/bisection.hpp"
#include "os/environment.hpp"

/// Takes an environment apart into the settings that a search may remove.
namespace doctor::engine {

struct SuspectSetting {
  Setting setting;
  int rank = 0;  ///< Below 0 for what programs often need.
  /// What makes up for it, where that is not to unset it or to drop the entry.
  EnvironmentChange remedy;
};

struct SuspectTerms {
  std::string error;          ///< What it mentions is tried first.
  Strings keep;               ///< Patterns of the variables that the user wants left alone.
  Strings needed_folders;     ///< These stay on PATH.
  std::string driver_folder;  ///< That of a driver which works. It stays on the library path.
  bool in_scheduled_job = false;
  std::string usable_home;  ///< Where the user's own can't be written to.
};

/// The likeliest first.
std::vector<SuspectSetting> suspects_in(const os::Environment& environment,
                                        const SuspectTerms& terms);
/// One for each variable of a fix that a check has offered.
std::vector<SuspectSetting> suspects_fixed_by(const EnvironmentChange& fix,
                                              const os::Environment& environment);
EnvironmentChange removal_of(const Removal& removal, const std::vector<SuspectSetting>& suspects,
                             const os::Environment& environment);
os::Environment changed(os::Environment environment, const EnvironmentChange& change);

}  // namespace doctor::engine
