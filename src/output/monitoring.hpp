#pragma once

#include <string>

#include "model/report.hpp"

/// A node's report, by the conventions of each monitoring system.
namespace doctor::output {

std::string as_nagios(const Report& report);
std::string as_npd(const Report& report);
std::string as_prometheus(const Report& report);
std::string as_junit(const Report& report);

}  // namespace doctor::output
