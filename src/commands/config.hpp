#pragma once

#include <string>

#include "model/facts/expectations.hpp"

namespace doctor::commands {

/// Reads validate's TOML file. Throws InputError, naming the line, for anything that it does not
/// know.
Expectations load_config(const std::string& path);

}  // namespace doctor::commands
