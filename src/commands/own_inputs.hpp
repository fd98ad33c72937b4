#pragma once

#include "commands/command.hpp"

/// -o must not destroy what the command reads. Both throw InputError.
namespace doctor::commands {

/// Before the work: the files that the command line names, and standard input.
void refuse_output_onto_named_input(const Command& command, const Options& options);
/// After it: each file that was read, also in a folder. The command's own earlier report may go.
void refuse_output_onto_file_read(const Report& report, const Options& options);

}  // namespace doctor::commands
