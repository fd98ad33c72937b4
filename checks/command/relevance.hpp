#pragma once

#include "checks/command/symptoms.hpp"
#include "model/facts/fact_set.hpp"
#include "model/facts/request.hpp"

/// A machine can have faults that are nothing to this command. These tell which ones count.
namespace doctor::checks {

/// What to check on this machine, now that the command has ended. None where there is no need.
std::optional<Request> examination_for(const WatchedCommand& command, const Symptoms& symptoms,
                                       Request asked);
/// Whether a finding of the machine's can be why the command failed, or stayed on the CPU.
bool bears_on_command(const Finding& finding, const Facts& facts, const Symptoms& symptoms);
/// Whether it is about a GPU package that is not among those that the command has loaded.
bool is_about_other_package(const Finding& finding, const Facts& facts);
/// It succeeded, and was not seen on the GPU, though it shows signs of being able to use one.
bool stayed_on_cpu(const WatchedCommand& command);

}  // namespace doctor::checks
