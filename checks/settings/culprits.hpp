#pragma once

#include <string>

#include "model/facts/fact_set.hpp"
#include "model/finding.hpp"

namespace doctor::checks {

/// What a search has found, in place of the `symptom` that it began from. Its fix is the search's.
Finding blame_settings(const Facts& facts, const Search& search, const Finding& symptom);
/// A line of evidence for a search that has found no culprit.
std::string search_in_vain(const Search& search);

}  // namespace doctor::checks
