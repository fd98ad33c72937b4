#pragma once

#include <string_view>

#include "model/report.hpp"

namespace doctor::output {

inline constexpr std::size_t largest_report_bytes = 16U << 20;

/// Ends the title of the fold that holds a ticket's report.
inline constexpr std::string_view title_before_report = "for cuda-doctor show";

/// Finds the report in a file as people bring it: in UTF-16, in a ticket's text, or quoted in a
/// mail. Throws InputError.
Report report_in(std::string_view bytes);

}  // namespace doctor::output
