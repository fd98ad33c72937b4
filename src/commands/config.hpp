#pragma once

#include <string>

#include "model/facts/expectations.hpp"

namespace doctor::commands {

/// Reads the TOML file of `validate`. Throws InputError, which names the line of a mistake.
Expectations load_config(const std::string& path);

}  // namespace doctor::commands
