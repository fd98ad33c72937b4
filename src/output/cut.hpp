#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

namespace doctor::output {

/// As `shortened`, but leaves a text whole where the mark would make it no shorter.
inline std::string cut_to(std::string_view text, std::size_t limit) {
  constexpr std::size_t size_of_mark = 20;
  if (text.size() <= limit + size_of_mark) return std::string(text);
  return shortened(text, limit);
}

}  // namespace doctor::output
