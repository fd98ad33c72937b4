#pragma once

#include "model/report.hpp"

namespace doctor::checks {

/// Joins what `run` saw with the machine's own report, which has no checks where the machine was
/// not examined. The fixes in it that change the environment have no commands yet.
Report command_report(const Record& record, const Report& machine);

/// The changes of environment that are worth a retry of the command, before any search.
EnvironmentChange known_fixes(const Report& command, const Report& machine);

}  // namespace doctor::checks
