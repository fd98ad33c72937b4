#include "output/pasted_report.hpp"

#include <algorithm>

#include "output/report_json.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

// No line of a report starts with '>', and none holds a no-break space.
std::string unquoted(std::string_view text) {
  std::string lines;
  const std::string plain = replace_all(replace_all(text, "\u00A0", " "), "\r", "\n");
  for (const auto line : lines_of(plain)) {
    const std::size_t start = std::min(line.find_first_not_of("> \t"), line.size());
    lines.append(line.substr(start)) += '\n';
  }
  return lines;
}

// The length of the JSON object that starts the text; all of the text where it does not end.
std::size_t object_length(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      if (c == '\\') ++at;
      in_string = c != '"' && c != '\n';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{') {
      ++depth;
    } else if (c == '}' && --depth == 0) {
      return at + 1;
    } else if (c == '`') {
      return at;
    }
  }
  return text.size();
}

}  // namespace

Report report_in(std::string_view bytes) {
  if (trim(bytes).empty()) throw InputError("it is empty");
  const std::string text = unquoted(valid_utf8(decoded_text(bytes)));
  constexpr std::string_view first_key = "\"schema_version\"";
  // In an issue, the user's own words or log may hold that key too.
  auto marker = text.find(first_key, text.find(title_before_report));
  if (marker == std::string::npos) marker = text.find(first_key);
  if (marker == std::string::npos) {
    if (trim(text).starts_with('{')) return report_from_json(text);
    throw InputError("it holds no cuda-doctor report; 'cuda-doctor -o report.json' saves one");
  }
  // The nearest brace that is still open at the marker: text before the report may hold others.
  int depth = 0;
  for (std::size_t at = marker; at-- > 0;) {
    if (text[at] == '}') ++depth;
    if (text[at] == '{') --depth;
    if (depth >= 0) continue;
    const std::string_view rest = std::string_view(text).substr(at);
    return report_from_json(trim(rest.substr(0, object_length(rest))));
  }
  throw InputError("the start of its report is missing (truncated)");
}

}  // namespace doctor::output
