#pragma once

#include <string>

#include "model/facts/failure.hpp"
#include "os/process.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// Sets the variables that name the temporary folder.
void set_temp_folder(os::Environment& environment, const std::string& folder);

/// The user's environment for a child, set so that the child leaves no trace and answers in
/// English.
os::Environment child_environment(const Context& context, const SearchPaths& paths);
/// The same for a compiler, whose temporary files go to the scratch folder.
os::Environment compiler_environment(const Context& context, const SearchPaths& paths,
                                     const TempFolder& temp);

/// Runs a program. In what is recorded, `scratch` is left out of paths: it differs from run to run.
ProgramResult run_program(const os::Command& command, const Deadline& deadline,
                          const std::string& scratch = {});

/// Runs one of the system's own tools for a side question. Empty where it is absent, slow or fails.
std::string ask_system_tool(const Context& context, const SearchPaths& paths, Strings arguments);

}  // namespace doctor::probes
