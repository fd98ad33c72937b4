#pragma once

#include <vector>

#include "model/facts/fact_set.hpp"
#include "model/finding.hpp"

namespace doctor::checks {

/// The variables and entries that a finding blames for being there, with no origins yet.
std::vector<TracedSetting> blamed_settings(const Finding& finding, const Facts& facts);
/// Says where they were set, and how to make the fix last.
void add_origins(Finding& finding, const Facts& facts);

}  // namespace doctor::checks
