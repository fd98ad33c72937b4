#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"

namespace doctor::output {

struct Topic {
  std::string name;
  CheckStatus status = CheckStatus::skip;
  std::string summary;
};

/// One line for each topic that has checks: its worst news, or else its headline.
std::vector<Topic> topics_of(const Report& report);

}  // namespace doctor::output
