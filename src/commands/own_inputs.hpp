#pragma once

#include "commands/command.hpp"

/// -o must not destroy what the command reads. A refusal is an InputError.
namespace doctor::commands {

/// Before the work: the files that the command line names, and standard input.
void refuse_output_onto_named_input(const Command& command, const Options& options);
/// After it: each file that was read, also in a folder, and one that the user's command wrote.
/// The command's own earlier report may go.
void refuse_output_onto_file_read(const Report& report, const Options& options);
/// Changes when the file of -o is made or written. Empty where -o would replace nothing.
std::string state_of_output(const Options& options);

}  // namespace doctor::commands
