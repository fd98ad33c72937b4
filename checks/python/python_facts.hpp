#pragma once

#include "checks/fixes/fixes.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {

struct PythonFacts : Machine {
  const Interpreter& python;
  const PythonPackages& packages;
  Hint<DriverApi> driver;
  using Parts = std::tuple<Machine, Interpreter, PythonPackages, Hint<DriverApi>>;
};

/// "torch 2.11.0+cu130"
std::string package_name(const GpuPackage& package);
knowledge::InstallTarget install_target(const PythonFacts& facts);

/// `arguments` follow "pip" in a command that runs this interpreter's own installer.
std::string pip_command(const PythonFacts& facts, const std::string& verb,
                        const std::string& arguments);
Fix install_modules(const PythonFacts& facts, const std::string& description,
                    const std::string& packages);
/// Replaces the package by the build that fits this interpreter, installer, driver and GPU; or says
/// that none does.
Fix install_fitting_build(const PythonFacts& facts, const GpuPackage& package);
/// Reinstalls the same version, bypassing what was built and cached before.
Fix reinstall(const PythonFacts& facts, const Distribution& distribution);

}  // namespace doctor::checks
