#pragma once

#include <optional>
#include <string>
#include <vector>

#include "knowledge/builds.hpp"
#include "model/facts/python.hpp"
#include "model/finding.hpp"

/// Picks builds from the tables that fit the machine and each other, and that change little.
namespace doctor::checks {

struct BuildChoice {
  std::string replaces;  ///< The distribution that was asked about, or that has to follow.
  /// None where no table has a build, so that the installer must find one.
  std::optional<knowledge::Build> build;
  bool from_torch_index = false;
  bool was_wished = false;
};

struct BuildChoices {
  std::vector<BuildChoice> changes;   ///< torch comes first.
  Strings stuck;                      ///< No build of these fits.
  std::optional<Version> torch_cuda;  ///< Afterwards.
};

/// Each wish must be for a build, of a package that has a table. Where several fit, those for
/// `cuda_major` come first.
BuildChoices choose_builds(const PythonPackages& installed, const knowledge::InstallTarget& target,
                           const std::vector<PackageWish>& wishes,
                           std::optional<int> cuda_major = {});

/// What would have to change for a build of the package to fit, as a sentence.
std::string why_nothing_fits(const std::string& package, const knowledge::InstallTarget& target);

}  // namespace doctor::checks
