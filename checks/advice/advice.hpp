#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/facts.hpp"
#include "model/report.hpp"

/// What to install on a machine, from the same tables and code as the fixes.
namespace doctor::checks {

/// What the user says of another machine. The rest is taken from this one.
struct MachineDescription {
  std::optional<Version> driver_cuda;
  std::vector<int> sms;
  std::optional<Version> python;

  bool empty() const { return !driver_cuda && sms.empty() && !python; }
};

/// "driver", "toolkit", "docker" and the packages.
Strings advice_targets();
/// Also for a distribution's name, such as cupy-cuda12x.
bool is_advice_target(const std::string& name);
FactMask facts_for_advice();

/// Without targets, for the common ones.
Report advise_on(const Strings& targets, const MachineDescription& description, Facts facts);

}  // namespace doctor::checks
