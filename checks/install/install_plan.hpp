#pragma once

#include <map>
#include <string>
#include <vector>

#include "checks/install/build_choice.hpp"
#include "checks/python/python_facts.hpp"

/// Turns wishes into one change of the environment, which no tool's syntax has shaped yet.
namespace doctor::checks {

struct SourceBuild {
  std::string requirement;
  std::map<std::string, std::string> variables;
  bool is_isolated = true;
  bool is_new = false;  ///< Its requirements are not there yet.
};

struct InstallPlan {
  Strings install;
  /// Installed packages and what they require. A lock file has these, so only pip needs them named.
  Strings restore;
  Strings held;  ///< They stay, and are named so that pip respects their pins.
  Strings remove;
  Strings overwritten;  ///< Removing the others takes files of these too.
  Strings reinstall;
  std::optional<Version> torch_index;
  Strings from_torch_index;  ///< The distributions that come from there.
  std::vector<SourceBuild> from_source;
  Strings conda_install;
  Strings conda_reinstall;
  Strings library_folders;
  Version oldest_python;  ///< That the new builds accept.
  Strings sentences;
};

knowledge::InstallTarget install_target(const Machine& machine, const Observed<DriverApi>& driver,
                                        Version python);

InstallPlan plan_install(const PythonFacts& facts, std::vector<PackageWish> wishes,
                         knowledge::PackageFiles known = knowledge::package_files());
/// For builds that were chosen already.
InstallPlan plan_of_choices(const PythonFacts& facts, const BuildChoices& choices);

/// "torch 2.8.0 for CUDA 12.8"
std::string build_in_words(const knowledge::Build& build);
/// Where NVIDIA's wheels that the requirement stands for put their libraries.
Strings wheel_folders(const std::string& site, const std::string& requirement, int cuda_major);

}  // namespace doctor::checks
