#pragma once

#include "checks/fixes/distribution.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {

/// The oldest GPU's architecture, from the driver or else from the PCI bus. Null where unknown.
const knowledge::Architecture* oldest_gpu(const DriverFacts& facts);

/// Installs a driver that supports this GPU, from `oldest_branch` on where that is given.
Fix install_driver(const DriverFacts& facts, int oldest_branch = 0);
/// Installs libcuda and its companions in the version of the kernel module.
Fix install_driver_libraries(const DriverFacts& facts);
/// The option that hands the GPUs to a container of this runtime.
Fix give_container_gpus(const Machine& machine);
Fix reload_modules(const Machine& machine, const std::string& description);

}  // namespace doctor::checks
