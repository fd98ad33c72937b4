#pragma once

#include <string_view>

#include "model/report.hpp"

namespace doctor::output {

inline constexpr std::size_t largest_report_bytes = 16U << 20;

/// Finds the report in a file as people bring it: in UTF-16, in a ticket's text, or quoted in a
/// mail. Throws InputError.
Report report_in(std::string_view bytes);

}  // namespace doctor::output
