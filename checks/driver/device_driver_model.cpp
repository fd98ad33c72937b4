#include "checks/facts.hpp"

namespace doctor::checks {
namespace {

// Never a fault: it tells the reader of a ticket why a long kernel ends in error 702.
Verdict judge_device_driver_model(const DriverApi& driver,
                                  const Observed<DisplayAdapters>& adapters) {
  if (!adapters) return skip("not checked: {}", adapters.why().detail);
  if (driver.devices.empty()) return skip("not checked: needs a GPU");
  const int seconds = adapters->watchdog_seconds;
  Verdict verdict;
  for (const Device& device : driver.devices) {
    if (!device.tcc && device.watchdog && seconds > 0) {
      verdict.add(
          pass("WDDM, where Windows ends a kernel that holds the GPU for over {} s", seconds));
    } else {
      verdict.add(pass("{}, with no limit on a kernel's time", device.tcc ? "TCC" : "WDDM"));
    }
  }
  return verdict;
}

}  // namespace

Check device_driver_model() {
  return {.question =
              "On Windows, is each GPU in TCC or WDDM mode, and does a watchdog end long kernels?",
          .rule = judge_device_driver_model,
          .after = {CheckId::driver_init},
          .only_on = System::windows};
}

}  // namespace doctor::checks
