#pragma once

#include <vector>

#include "model/left_out.hpp"
#include "model/report.hpp"

namespace doctor::engine {

/// What differs between two reports, the likeliest culprit first. Noise such as times is left out.
std::vector<Difference> compare(const Report& a, const Report& b);
/// What `compare` would have looked at, but a ticket has lost. It is never a difference.
LeftOut not_comparable(const Report& report);

}  // namespace doctor::engine
