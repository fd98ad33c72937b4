#pragma once

#include "util/text.hpp"

namespace doctor::commands {

/// Does what the command line says, and returns the exit code.
int run(const Strings& words);

}  // namespace doctor::commands
