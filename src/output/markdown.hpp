#pragma once

#include <string>

#include "model/report.hpp"

namespace doctor::output {

/// GitHub takes 65,536 characters. The rest is for a form's other fields and the user's own words.
inline constexpr std::size_t largest_ticket_bytes = 65'536 - 4096;

/// A ticket: the verdict, the versions and the findings on one screen, details folded, and last
/// the report, which `show` finds there again. It is never over the size above, with CRLF too.
std::string as_markdown(const Report& report);
/// Without the report.
std::string as_short_markdown(const Report& report);

}  // namespace doctor::output
