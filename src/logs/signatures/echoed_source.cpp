#include "logs/signatures/echoed_source.hpp"

#include "util/text.hpp"

namespace doctor::logs::signatures {
namespace {

/// What follows the number in "--> 12 code", "  12 | code" and a boxed traceback's rows; empty for
/// any other line.
std::string_view after_line_number(std::string_view line) {
  std::size_t digits = 0;
  while (digits < line.size() &&
         (contains(" ->\"", line.substr(digits, 1)) || (line[digits] & 0x80) != 0))
    ++digits;
  std::size_t end = digits;
  while (end < line.size() && is_digit(line[end])) ++end;
  return digits > 0 && end > digits && line.substr(end).starts_with(' ') ? line.substr(end)
                                                                         : std::string_view();
}

}  // namespace

bool is_echoed_source(std::string_view line, std::string_view surroundings) {
  const std::string_view numbered = after_line_number(line);
  if (numbered.starts_with(" | ")) return true;
  if (!numbered.empty() && contains_any(numbered, {"\"", "'", "(", "#"}) &&
      contains_any(surroundings, {"-> ", "\xe2\x9d\xb1"}))
    return true;
  if (contains_any(line,
                   {"printf(\"", "printf(stderr,", "<< \"", "  print(\"", "  warnings.warn(\""}) &&
      line.starts_with("  "))
    return true;
  const std::string_view raised = after(line, "  raise ");
  if (contains(raised, "(") && !contains_any(raised, {"Error: ", "Exception: "})) return true;
  // pytest lists the whole function, and marks the error itself with an E.
  return line.starts_with("        ") && starts_with_any(trim(line), {"\"", "f\"", "'"}) &&
         contains(surroundings, "\nE   ");
}

}  // namespace doctor::logs::signatures
