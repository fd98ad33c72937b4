#pragma once

#include <vector>

#include "model/facts/change.hpp"
#include "model/facts/fact_set.hpp"
#include "model/facts/settings.hpp"

namespace doctor {

struct Trial {
  EnvironmentChange change;  ///< Against the environment that the doctor was started in.
  Facts facts;               ///< Only those observed again.
};

/// All that a report's findings follow from.
struct Record {
  Facts facts;
  std::vector<Trial> trials;
  std::vector<Search> searches;
};

}  // namespace doctor
