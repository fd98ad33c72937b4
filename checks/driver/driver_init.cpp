#include "checks/driver/failures.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {

Verdict driver_init(const DriverFacts& facts, const DriverApi& driver) {
  if (!driver.loaded()) return skip("not checked: needs the driver");
  if (driver.failure) return judge_failure(*driver.failure, driver);
  if (driver.devices.empty())
    return judge_failure({.call = "cuDeviceGetCount", .detail = "it counts no device"}, driver);
  const LibraryFile* file = library_in_use(facts);
  const std::string version = file != nullptr && !file->version.empty()
                                  ? file->version
                                  : facts.or_empty<KernelModule>().version;
  return pass("{}{}", version.empty() ? "works" : version,
              driver.cuda_version ? formatted(", for CUDA up to {}", *driver.cuda_version) : "");
}

}  // namespace doctor::checks
