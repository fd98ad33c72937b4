#pragma once

#include <string_view>

#include "model/cause.hpp"

namespace doctor::logs {

/// How to tell whether a cause is the one.
struct CauseTest {
  Cause cause;
  std::string_view
      checks;  ///< Where all of these pass, the machine does not have the fault. May be empty.
  std::string_view sign;  ///< What a person would see if it is; completes "It is this if ...".
};

/// Null for a cause that no look at a machine can settle.
const CauseTest* cause_test_of(Cause cause);

}  // namespace doctor::logs
