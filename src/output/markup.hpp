#pragma once

#include <string>
#include <string_view>

#include "util/unicode.hpp"

namespace doctor::output {

/// Text for HTML or XML, in an element or an attribute.
inline std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable_text(text)) {
    const bool special = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    escaped += special ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return escaped;
}

}  // namespace doctor::output
