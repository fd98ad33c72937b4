#pragma once

#include <string>

#include "model/facts/python.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// What --python names: a program, an environment's folder or a project's. Empty where it is none.
std::string named_interpreter(const os::Files& files, const std::string& name,
                              const Strings& on_path);

/// The Python that the user means. Only its path, and why it was chosen, are filled in.
Interpreter choose_interpreter(const Context& context, const std::string& option,
                               const Strings& on_path);

}  // namespace doctor::probes
