#pragma once

#include <vector>

#include "checks/check.hpp"
#include "model/facts/request.hpp"

namespace doctor::engine {

using CheckList = std::vector<const checks::Check*>;

/// The checks that the request asks for, in report order.
CheckList selected_checks(const Request& request);
/// Throws InputError, with a suggestion, for an id that names no check and no area, and where no
/// check is left.
void validate_selection(const Request& request);
/// The facts that these checks read, and those read by the checks that could block or explain them.
FactMask facts_for(const CheckList& checks);

}  // namespace doctor::engine
