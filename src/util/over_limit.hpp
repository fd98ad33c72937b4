#pragma once

#include <cstddef>
#include <string>

#include "util/error.hpp"
#include "util/format.hpp"
#include "util/observed.hpp"

namespace doctor {

/// For TOML and JSON. Parsers call themselves for each level, and real files have under ten.
inline constexpr std::size_t deepest_nesting = 64;

/// More than the doctor reads. The file may still be right, so a probe must not call it broken.
class OverLimit : public InputError {
 public:
  using InputError::InputError;

  Missing as_unread(const std::string& file) const {
    return {Reason::failed, formatted("can't read {}: {}", file, what())};
  }
};

}  // namespace doctor
