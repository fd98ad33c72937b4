#pragma once

#include <functional>
#include <memory>

#include "model/facts/inputs.hpp"
#include "model/facts/machine.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "util/deadline.hpp"

namespace doctor::probes {

class GpuWorkers;

/// All that a probe may touch.
struct Context {
  const os::Files& files;
  os::Environment environment;  ///< The user's, or a trial's.
  Deadline deadline;
  /// In a trial, what was seen before: slow work that the change can't affect is taken from here.
  Facts earlier;
  std::shared_ptr<GpuWorkers> workers;

  std::string variable(const std::string& name) const { return environment.value(name); }
};

/// Waits up to the given time for a fact, and returns the facts known then.
using FactWaiter = std::function<Facts(FactId, Milliseconds)>;

/// A probe's parameter for a fact that may come late: a driver that hangs must not hold up the
/// compilers.
template <class T>
class Eventually {
 public:
  explicit Eventually(FactWaiter waiter) : waiter_(std::move(waiter)) {}
  Observed<T> wait(Milliseconds patience) const {
    return waiter_(fact_id<T>, patience).template get<T>();
  }

 private:
  FactWaiter waiter_;
};

}  // namespace doctor::probes

template <class T>
struct doctor::Parameter<doctor::probes::Eventually<T>> {
  static void declare(Inputs& inputs) { inputs.eventual.set(fact_id<T>); }
};
