#pragma once

#include <optional>
#include <string>

#include "model/facts/python.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// The nearest folder, from the current one up, that has a project's files. Else the current one.
std::string current_project_folder(const Context& context);

/// The uv, Poetry or pixi project that the interpreter's environment belongs to.
std::optional<Project> project_of(const Context& context, const Interpreter& python);

}  // namespace doctor::probes
