#pragma once

#include <string>

#include "checks/fixes/fixes.hpp"

namespace doctor::checks {

enum class Family { debian, ubuntu, fedora, rhel, suse, arch, unknown };

Family family_of(const Machine& machine);
inline bool uses_apt(Family family) { return family == Family::debian || family == Family::ubuntu; }
/// Without sudo. Empty on an unknown distribution.
std::string install_command(Family family, const std::string& packages);
/// A fix that installs packages, or that only describes doing so where the distribution is unknown.
Fix install_packages(const Machine& machine, std::string description, const std::string& packages);
/// Installs into the active conda environment, or else into a new one. Needs no root.
Fix conda_install(const Machine& machine, const std::string& description,
                  const std::string& packages, const std::string& prefix = {});
std::string rebuild_initrd_command(Family family);

}  // namespace doctor::checks
