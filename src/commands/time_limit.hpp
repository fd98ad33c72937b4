#pragma once

#include <string>

#include "commands/command.hpp"
#include "util/deadline.hpp"

/// --timeout, for all that a command does outside the probes: reading inputs and writing reports.
namespace doctor::commands {

/// From now on, a path that holds the doctor past the deadline is named, and ends it. Where `run`
/// has not started its command yet, that runs without the doctor.
void start_time_limit(const Options& options, const Command& command);

/// For the next step. A --timeout that was given is for all steps together. The default is for
/// each, so that a long log leaves time for the machine.
Deadline deadline_of(const Options& options);

/// The report that is being saved, to be printed if its file does not answer. Empty for none.
void hold_unsaved_report(std::string rendered);

}  // namespace doctor::commands
