#pragma once

#include "commands/command.hpp"

/// What the commands that look at this machine share with `check`.
namespace doctor::commands {

OptionList machine_options(Options& options);
/// Throws InputError where they contradict each other, or name nothing.
void validate_machine_options(const Options& options);
/// The value of --arch. Throws InputError.
int parse_architecture(const std::string& text);
/// Examines this machine on the options' terms, with progress on a terminal.
Report examine_machine(const Options& options);

}  // namespace doctor::commands
