#pragma once

#include <string>

#include "model/report.hpp"

namespace doctor::commands {

/// Reads the report in a file, or in standard input for "-". Throws InputError.
Report load_report(const std::string& path);

}  // namespace doctor::commands
