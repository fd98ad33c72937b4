#pragma once

#include <vector>

#include "checks/command/symptoms.hpp"
#include "checks/facts.hpp"

namespace doctor::checks {

/// The faults in what the command really loaded, which a look at the shell can't show: a program
/// has search paths of its own, and a script may change the variables.
std::vector<Finding> faults_in_loaded_libraries(const DriverFacts& facts,
                                                const WatchedCommand& command,
                                                const Symptoms& symptoms);

}  // namespace doctor::checks
