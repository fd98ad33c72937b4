#pragma once

#include <string>

#include "model/facts/failure.hpp"
#include "os/process.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// Sets the variables that name the temporary folder.
void set_temp_folder(os::Environment&, const std::string& folder);

/// The user's environment for a child, set so that the child leaves no trace and answers in
/// English.
os::Environment child_environment(const Context&, const SearchPaths&);
/// The same for a compiler, whose temporary files go to the scratch folder.
os::Environment compiler_environment(const Context&, const SearchPaths&, const TempFolder&);

/// Runs a program. In what is recorded, `scratch` is left out of paths: it differs from run to run.
ProgramResult run_program(const os::Command&, const Deadline&, const std::string& scratch = {});

/// Runs one of the system's own tools for a side question.
Observed<std::string> ask_system_tool(const Context&, const SearchPaths&, Strings arguments);

}  // namespace doctor::probes
