#pragma once

#include <string>
#include <vector>

#include "checks/python/python_facts.hpp"

/// Fixes that change Python packages. Each is whole by itself, and keeps its wishes for
/// `unite_package_fixes`.
namespace doctor::checks {

Fix grant_wishes(const PythonFacts& facts, const std::vector<PackageWish>& wishes,
                 knowledge::PackageFiles known = knowledge::package_files());

Fix install_modules(const PythonFacts& facts, const std::string& description,
                    const Strings& requirements);
/// Replaces the distribution by the build that fits this interpreter, installer, driver and GPU; or
/// says what would have to change.
Fix install_fitting_build(const PythonFacts& facts, const std::string& distribution,
                          knowledge::PackageFiles known = knowledge::package_files());
/// Reinstalls the same version, bypassing what was built and cached before.
Fix reinstall(const PythonFacts& facts, const std::string& distribution);

/// Gives all the errors and warnings whose best fix changes packages one fix, which mends them all.
void unite_package_fixes(std::vector<Finding>& findings, const Facts& facts);

}  // namespace doctor::checks
