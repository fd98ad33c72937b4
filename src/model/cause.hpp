#pragma once

#include <cstddef>
#include <string>

namespace doctor {

/// The built-in causes. The build makes one from the name of each file in checks/data/causes.
enum class Cause {
#include "cause_constants.inc"
};

inline std::string name_of(Cause cause) {
  static constexpr const char* ids[] = {
#include "cause_ids.inc"
  };
  return ids[static_cast<std::size_t>(cause)];
}

}  // namespace doctor
