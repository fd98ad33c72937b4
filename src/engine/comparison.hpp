#pragma once

#include "model/report.hpp"

namespace doctor::engine {

/// What differs between two reports, the likeliest culprit first. Times, names and other noise are
/// left out.
std::vector<Difference> compare(const Report& a, const Report& b);

}  // namespace doctor::engine
