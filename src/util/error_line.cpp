#include "util/error_line.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace doctor {

bool is_exception_line(std::string_view line) {
  const std::string_view name = before(line, ":");
  const auto is_name_char = [](char c) { return is_word_char(c) || c == '.'; };
  return std::ranges::all_of(name, is_name_char) && name != "Error" &&
         (name.ends_with("Error") || name.ends_with("Exception"));
}

std::string error_line(std::string_view output) {
  constexpr std::size_t lines_searched = 60;
  auto lines = lines_of(trim(output));
  std::ranges::reverse(lines);
  lines.resize(std::min(lines.size(), lines_searched));
  const auto states_error = [](std::string_view line) {
    return contains_any(lowercase(line), {"fatal", "error:"});
  };
  const auto tells_of_error = [](std::string_view line) {
    return contains_any(lowercase(line), {"error", "fail", "cannot", "unknown flag"});
  };
  auto found = std::ranges::find_if(lines, is_exception_line);
  if (found == lines.end()) found = std::ranges::find_if(lines, states_error);
  if (found == lines.end()) found = std::ranges::find_if(lines, tells_of_error);
  if (found == lines.end()) found = lines.begin();
  if (found == lines.end()) return {};
  return shortened(trim(*found), 400);
}

std::string error_gist(std::string_view output) {
  Strings words = split(error_line(output), ' ');
  std::erase_if(words, [](const std::string& word) { return contains_any(word, {"/", "\\"}); });
  for (std::string& word : words) {
    if (std::ranges::any_of(word, is_digit)) word = "#";
  }
  return join(words, " ");
}

}  // namespace doctor
