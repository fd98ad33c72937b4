#include "checks/rules.hpp"

namespace doctor::checks {

// Never a fault: it tells the reader of a ticket why a long kernel ends in error 702.
Verdict device_driver_model(const DriverApi& driver, const DisplayAdapters& adapters) {
  Strings models;
  for (const Device& device : driver.devices) {
    const bool watched = !device.tcc && device.watchdog && adapters.watchdog_seconds > 0;
    add_once(models,
             formatted(
                 "{}, {}", device.tcc ? "TCC" : "WDDM",
                 watched ? formatted("where Windows ends a kernel that holds the GPU for over {} s",
                                     adapters.watchdog_seconds)
                         : "with no limit on a kernel's time"));
  }
  return models.empty() ? skip("not checked: needs a GPU") : pass("{}", join(models, "; "));
}

}  // namespace doctor::checks
