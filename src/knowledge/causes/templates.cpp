#include "knowledge/causes/templates.hpp"

#include <algorithm>

#include "util/lists.hpp"
#include "util/shell.hpp"
#include "util/unicode.hpp"

namespace doctor::knowledge::causes {
namespace {

/// The name, where "{name}" starts at the offset. Else empty.
std::string placeholder_at(std::string_view text, std::size_t at) {
  if (text[at] != '{' || text.substr(0, at).ends_with('$')) return "";
  std::size_t end = at + 1;
  while (end < text.size() && is_word_char(text[end])) ++end;
  if (!text.substr(end).starts_with('}') || is_digit(text[at + 1])) return "";
  return std::string(text.substr(at + 1, end - at - 1));
}

/// The quote that is still open at the end of a shell command. Else empty.
std::string open_quote(std::string_view command) {
  std::string quote;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::string_view c = command.substr(at, 1);
    if (c == "\\" && quote != "'") {
      ++at;
    } else if (c == quote) {
      quote.clear();
    } else if (quote.empty() && is_one_of(c, {"'", "\""})) {
      quote = c;
    }
  }
  return quote;
}

void append_text(std::string& text, const std::string& value) { text += valid_utf8(value); }

void append_shell_word(std::string& command, const std::string& value) {
  const std::string word = shell_word(Shell::bash, value);
  if (word == value) {
    command += word;
    return;
  }
  // The word's quotes work only outside the command's own.
  const std::string quote = open_quote(command);
  command += quote + word + quote;
}

std::string fill_in(std::string_view text, const Values& values,
                    void (*append_value)(std::string&, const std::string&)) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto value = values.find(placeholder_at(text, at));
    if (value == values.end()) {
      result += text[at];
    } else {
      append_value(result, value->second);
      at += value->first.size() + 1;
    }
  }
  return result;
}

}  // namespace

Strings names_in(std::string_view text) {
  Strings names;
  for (auto at = text.find('{'); at < text.size(); at = text.find('{', at + 1)) {
    if (auto name = placeholder_at(text, at); !name.empty()) names.push_back(std::move(name));
  }
  return names;
}

Strings names_in(const FixTemplate& fix) {
  Strings names = names_in(fix.text);
  append(names, names_in(join(fix.commands, " ")));
  append(names, names_in(join(fix.python_packages, " ")));
  return names;
}

bool has_all(const Values& values, const Strings& names) {
  return std::ranges::all_of(names, [&](const std::string& name) { return values.contains(name); });
}

std::string filled(std::string_view text, const Values& values) {
  return fill_in(text, values, append_text);
}

Fix filled(const FixTemplate& fix, const Values& values) {
  Fix result{.description = filled(fix.text, values), .needs_root = fix.needs_root};
  for (const std::string& command : fix.commands) {
    result.commands.push_back(fill_in(command, values, append_shell_word));
  }
  for (const std::string& package : fix.python_packages) {
    result.python_packages.push_back(filled(package, values));
  }
  return result;
}

}  // namespace doctor::knowledge::causes
