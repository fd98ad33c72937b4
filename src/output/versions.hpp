#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"

namespace doctor::output {

struct VersionLine {
  std::string name;  ///< "Driver"
  std::string text;  ///< "580.178.04, for CUDA up to 13.0"
};

/// What a maintainer asks first. What the report did not look at has no line, and what it could not
/// read is "not known".
std::vector<VersionLine> versions_of(const Report& report);

}  // namespace doctor::output
