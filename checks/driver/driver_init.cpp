#include "checks/driver/failures.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_driver_init(const DriverFacts& facts, const DriverApi& driver) {
  if (!driver.loaded()) return skip("not checked: needs the driver");
  if (driver.failure) return judge_failure(*driver.failure, driver);
  if (driver.devices.empty()) {
    return judge_failure({.call = "cuDeviceGetCount", .detail = "it counts no device"}, driver);
  }
  std::string summary = facts.library_in_use().version;
  if (summary.empty()) summary = facts.module_version();
  if (summary.empty()) summary = "works";
  if (driver.cuda_version) summary += formatted(", for CUDA up to {}", *driver.cuda_version);
  return pass("{}", summary);
}

}  // namespace

Check driver_init() {
  return {.question = "Does the driver initialise?",
          .rule = judge_driver_init,
          .after = {CheckId::driver_library},
          .explained_by = {CheckId::health_faults, CheckId::module_loaded,
                           CheckId::module_version_match, CheckId::container_gpu_access,
                           CheckId::module_device_nodes, CheckId::module_fabric_manager,
                           CheckId::environment_limits, CheckId::environment_visible_devices,
                           CheckId::device_available, CheckId::gpu_present},
          .provides = "the driver",
          .level = Level::passive,
          .is_experiment = true};
}

}  // namespace doctor::checks
