#pragma once

#include <string>
#include <string_view>

#include "model/report.hpp"

namespace doctor::output {

/// For a ticket: the verdict on top, details folded, and last the report's `json`, which `show`
/// finds there again.
std::string as_markdown(const Report& report, std::string_view json);

}  // namespace doctor::output
