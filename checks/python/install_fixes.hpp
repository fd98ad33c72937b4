#pragma once

#include <string>

#include "checks/python/python_facts.hpp"

namespace doctor::checks {

/// A command for this interpreter's own installer: pip, or uv. Each package is quoted.
std::string pip_install(const PythonFacts& facts, const Strings& packages,
                        const std::string& options = {});
std::string pip_uninstall(const PythonFacts& facts, const Strings& packages);
Fix install_module(const PythonFacts& facts, const std::string& description,
                   const std::string& requirement);
/// Replaces the package by the build that fits this interpreter, installer, driver and GPU; or says
/// that none does.
Fix install_fitting_build(const PythonFacts& facts, const GpuPackage& package,
                          knowledge::PackageFiles known = knowledge::package_files());
/// Reinstalls the same version, bypassing what was built and cached before.
Fix reinstall(const PythonFacts& facts, const GpuPackage& package);

}  // namespace doctor::checks
