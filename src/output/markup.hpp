#pragma once

#include <string>
#include <string_view>

#include "util/unicode.hpp"

namespace doctor::output {

/// Text for HTML or XML, in an element or an attribute. Markdown has more special characters.
inline std::string markup_text(std::string_view text, std::string_view special = "&<>\"'") {
  std::string escaped;
  for (const char c : printable_text(text)) {
    if (special.find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += "&#" + std::to_string(c) + ";";
    }
  }
  return escaped;
}

}  // namespace doctor::output
