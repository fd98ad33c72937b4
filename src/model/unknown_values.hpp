#pragma once

#include "model/report.hpp"
#include "util/text.hpp"

namespace doctor {

/// The enum values in a report that are from a newer release, each once and facts included:
/// `checks.status is "degraded"`.
Strings unknown_values(const Report& report);

/// Makes a report that would pass incomplete, because it rests on such a value.
void withhold_pass(Report& report);

}  // namespace doctor
