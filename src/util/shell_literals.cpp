#include "util/shell_literals.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor {
namespace {

bool is_plain_in_shells(char c) {
  return is_word_char(c) || contains("/.:,+-@=", c) || (c & 0x80) != 0;
}

// Each `take` function moves one piece from the start of the command to the literal, without its
// quotes, and says whether there was one.

bool take_marked(std::string_view& command, std::string_view start, std::string_view end,
                 std::string_view& inner) {
  const auto end_at = command.find(end, start.size());
  if (!command.starts_with(start) || end_at == command.npos) return false;
  inner = command.substr(start.size(), end_at - start.size());
  command.remove_prefix(end_at + end.size());
  return true;
}

bool take_spelled_bytes(std::string_view& command, std::string& literal) {
  std::string_view bytes;
  if (take_marked(command, "$'", "'", bytes) ||
      take_marked(command, "\"`printf '", "'`\"", bytes) ||
      take_marked(command, "\"$(printf '", "')\"", bytes)) {
    for (const std::string& octal : split(after(bytes, "\\"), '\\')) {
      literal += static_cast<char>(leading_int(octal, 8).value_or('?'));
    }
    return true;
  }
  if (!command.starts_with("\\X") || command.size() < 4) return false;
  literal += static_cast<char>(leading_int(command.substr(2, 2), 16).value_or('?'));
  command.remove_prefix(4);
  return true;
}

bool take_single_quoted(Shell shell, std::string_view& command, std::string& literal) {
  if (!command.starts_with('\'')) return false;
  std::string inner;
  for (std::size_t at = 1; at < command.size(); ++at) {
    const std::string_view rest = command.substr(at);
    const bool is_escape = (shell == Shell::fish && starts_with_any(rest, {"\\\\", "\\'"})) ||
                           (shell == Shell::csh && rest.starts_with("\\!")) ||
                           (shell == Shell::powershell && rest.starts_with("''"));
    if (is_escape) ++at;
    if (is_escape || command[at] != '\'') {
      inner += command[at];
      continue;
    }
    literal += inner;
    command.remove_prefix(at + 1);
    return true;
  }
  return false;
}

bool take_unix_piece(Shell shell, std::string_view& command, std::string& literal) {
  if (take_spelled_bytes(command, literal) || take_single_quoted(shell, command, literal)) {
    return true;
  }
  if (command.size() > 1 && command[0] == '\\') {
    command.remove_prefix(1);
  } else if (command.empty() || !is_plain_in_shells(command[0])) {
    return false;
  }
  literal += command[0];
  command.remove_prefix(1);
  return true;
}

std::string take_literal(Shell shell, std::string_view& command) {
  std::string literal;
  if (shell == Shell::powershell) {
    if (take_single_quoted(shell, command, literal)) return literal;
    while (!command.empty() && (is_plain_in_shells(command[0]) || command[0] == '\\')) {
      literal += command[0];
      command.remove_prefix(1);
    }
    return literal;
  }
  // The name in NAME=VALUE must stay without quotes.
  const std::string_view name(command.begin(), std::ranges::find_if_not(command, is_word_char));
  if (!name.empty() && command.substr(name.size()).starts_with('=')) {
    command.remove_prefix(name.size() + 1);
    return std::string(name) + "=";
  }
  while (take_unix_piece(shell, command, literal)) {
  }
  return literal;
}

// For a text whose quotes stay as they are.
std::string joined_in_place(Shell shell, const std::vector<WordPart>& parts) {
  std::string text;
  for (const WordPart& part : parts) {
    text += part.is_variable ? reference_in_double_quotes(shell, part.text) : part.text;
  }
  return text;
}

}  // namespace

std::string with_literals_rewritten(Shell shell, std::string_view command,
                                    const LiteralRewrite& rewrite) {
  if (shell == Shell::cmd) {
    const std::vector<WordPart> parts = rewrite(std::string(command), "");
    return parts.empty() ? std::string(command) : joined_in_place(shell, parts);
  }
  std::string result;
  for (std::string_view rest = command; !rest.empty();) {
    const std::string_view start = rest;
    const std::string_view done = command.substr(0, command.size() - rest.size());
    const std::string literal = take_literal(shell, rest);
    std::string spelled;
    if (std::string_view inner; rest == start && take_marked(rest, "\"", "\"", inner)) {
      const std::vector<WordPart> parts = rewrite(std::string(inner), done);
      if (!parts.empty()) spelled = formatted("\"{}\"", joined_in_place(shell, parts));
    } else if (rest == start) {
      rest.remove_prefix(1);
    } else if (const std::vector<WordPart> parts = rewrite(literal, done); !parts.empty()) {
      spelled = shell_word(shell, parts);
      // PowerShell takes a quoted program for a text.
      if (shell == Shell::powershell && done.empty()) spelled.insert(0, "& ");
    }
    result += or_else(spelled, start.substr(0, start.size() - rest.size()));
  }
  return result;
}

}  // namespace doctor
