#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"

namespace doctor::logs {

struct KnownFailure {
  Keyword cause;
  bool fits_other_causes = false;
  std::string summary;
  std::string line;        ///< The one that tells the most.
  std::vector<Fix> fixes;  ///< The signature's own, or else the cause's general one.
};

/// What a program's short error output shows, by the same rules as `explain` uses. Pure.
std::optional<KnownFailure> known_failure_in(std::string_view output);

}  // namespace doctor::logs
