#pragma once

#include <string_view>

namespace doctor::logs {

/// Whether the line is program text that a traceback or a compiler shows. It words errors that may
/// never have happened.
bool is_echoed_source(std::string_view line, std::string_view surroundings);

}  // namespace doctor::logs
