#pragma once

#include <optional>
#include <string>

#include "checks/cases.hpp"

/// Puts made-up Python packages into a World.
namespace doctor::testing {

inline const std::string site_packages = "/env/site-packages";

void add_distribution(World& w, const std::string& name, const std::string& version,
                      const Strings& requirements = {});
/// Without `cuda`, it is a CPU build. The reference holds until the next package is installed.
GpuPackage& install_package(World& w, const Keyword& framework, const std::string& name,
                            const std::string& version, std::optional<Version> cuda);
GpuPackage& install_torch(World& w);
GpuPackage& install_cpu_torch(World& w);
GpuPackage& install_pycuda(World& w);

}  // namespace doctor::testing
