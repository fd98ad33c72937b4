#pragma once

#include <vector>

#include "model/report.hpp"

namespace doctor::engine {

/// What differs between two reports, the likeliest culprit first. Noise such as times is left out.
std::vector<Difference> compare(const Report& a, const Report& b);

}  // namespace doctor::engine
