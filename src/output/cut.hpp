#pragma once

#include <string>
#include <string_view>

#include "util/format.hpp"

namespace doctor::output {

/// Keeps about `limit` bytes from the two ends of a long text, and says how many it cut.
inline std::string cut_to(std::string_view text, std::size_t limit) {
  constexpr std::size_t size_of_mark = 20;
  if (text.size() <= limit + size_of_mark) return std::string(text);
  const std::size_t tail = limit / 4;
  return formatted("{} [{} bytes cut] {}", text.substr(0, limit - tail), text.size() - limit,
                   text.substr(text.size() - tail));
}

}  // namespace doctor::output
