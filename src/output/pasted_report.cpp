#include "output/pasted_report.hpp"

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
  for (const auto line : lines_of(plain))
    lines.append(line.substr(std::min(line.find_first_not_of("> \t"), line.size()))) += '\n';
  return lines;
}

// The length of the JSON object that starts the text; all of the text where it does not end.
std::size_t object_length(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      at += c == '\\' ? 1 : 0;
      in_string = c != '"' && c != '\n';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{') {
      ++depth;
    } else if ((c == '}' && --depth == 0) || c == '`') {
      return at + (c == '}' ? 1 : 0);
    }
  }
  return text.size();
}

}  // namespace

Report report_in(std::string_view bytes) {
  if (trim(bytes).empty()) throw InputError("it is empty");
  const std::string text = unquoted(valid_utf8(decoded_text(bytes)));
  const auto marker = text.find("\"schema_version\"");
  if (marker == std::string::npos && trim(text).starts_with('{')) return report_from_json(text);
  if (marker == std::string::npos)
    throw InputError("it holds no cuda-doctor report; 'cuda-doctor -o report.json' saves one");
  // The nearest brace that is still open at the marker: text before the report may hold others.
  int depth = 0;
  for (std::size_t at = marker; at-- > 0;) {
    depth += text[at] == '}' ? 1 : (text[at] == '{' ? -1 : 0);
    if (depth >= 0) continue;
    const std::string_view rest = std::string_view(text).substr(at);
    return report_from_json(trim(rest.substr(0, object_length(rest))));
  }
  throw InputError("the start of its report is missing (truncated)");
}

}  // namespace doctor::output
