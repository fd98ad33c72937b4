#include "formats/startup_script.hpp"

#include <algorithm>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace doctor::formats {
namespace {

using Values = std::map<std::string, std::string>;

bool is_variable_name(std::string_view word) {
  return !word.empty() && !is_digit(word[0]) && std::ranges::all_of(word, is_word_char);
}

// How long the text is up to the bracket that closes its first one.
std::size_t bracketed_length(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (contains("({", text[at])) ++depth;
    if (contains(")}", text[at]) && --depth == 0) return at + 1;
  }
  return text.size();
}

/// The words of each command on a line, with their quotes.
std::vector<Strings> commands_on(std::string_view line) {
  std::vector<Strings> commands(1);
  bool in_word = false;
  while (!line.empty() && (in_word || line[0] != '#')) {
    const char c = line[0];
    std::size_t length = 1;
    if (contains("\"'`", c)) length = std::min(line.find(c, 1), line.size() - 1) + 1;
    if (starts_with_any(line, {"$(", "${"})) length = bracketed_length(line);
    if (contains(";&|)", c)) commands.emplace_back();
    const bool is_gap = is_space(c) || contains(";&|()", c);
    if (!is_gap && !in_word) commands.back().emplace_back();
    if (!is_gap) commands.back().back() += line.substr(0, length);
    in_word = !is_gap;
    line.remove_prefix(length);
  }
  return commands;
}

// fish saves most marks as \xHH, and puts 0x1e between the parts of a list.
std::string without_fish_escapes(std::string_view text) {
  std::string value(before(text, "\\x"));
  while (contains(text, "\\x")) {
    text = after(text, "\\x");
    const int code = leading_int(text.substr(0, 2), 16).value_or('?');
    text.remove_prefix(std::min<std::size_t>(2, text.size()));
    value += code == 0x1e ? ':' : static_cast<char>(code);
    value += before(text, "\\x");
  }
  return value;
}

class ScriptReader {
 public:
  ScriptReader(Values known, std::string folder)
      : known_(std::move(known)), folder_(std::move(folder)) {}

  void read_line(std::string_view line, int number) {
    line_ = number;
    line = trim(line);
    if (!document_end_.empty()) {
      if (line == document_end_) document_end_.clear();
      return;
    }
    note_document(line);
    if (starts_with_any(line, {"setenv(", "pushenv(", "prepend_path(", "append_path("})) {
      return read_lua_call(after(line, "("));
    }
    for (Strings& words : commands_on(line)) {
      const auto is_keyword = [](const std::string& word) {
        return is_one_of(word, {"then", "else", "do", "{", "and", "or", "local", "--"});
      };
      words.erase(words.begin(), std::ranges::find_if_not(words, is_keyword));
      if (!words.empty()) read_command(words.front(), {words.begin() + 1, words.end()});
    }
  }

  std::vector<Assignment> found;

 private:
  // The lines of a here-document are text for some program.
  void note_document(std::string_view line) {
    const Strings words = words_of(after(before(line, "#"), "<<"));
    if (words.empty() || contains(line, "((")) return;
    const std::string end(trim(words.front(), "-'"));
    if (is_variable_name(end)) document_end_ = end;
  }

  /// Takes the reference that the text starts with, such as $A or ${A:-b}, off it.
  std::string take_reference(std::string_view& text, const std::string& own) const {
    if (text.starts_with("$(")) {
      const std::string_view command = text.substr(0, bracketed_length(text));
      text.remove_prefix(command.size());
      // The usual way for a script to find its own folder.
      if (contains(command, "dirname") && contains_any(command, {"BASH_SOURCE", "$0"}) &&
          !contains(command, "..")) {
        return folder_;
      }
      return {unknown_part};
    }
    const bool has_braces = text.starts_with("${");
    std::size_t start = has_braces ? 2 : 1;
    if (lowercase(text.substr(0, 5)) == "$env:") start = 5;
    const auto name_end = std::find_if_not(text.begin() + start, text.end(), is_word_char);
    const std::string name(text.begin() + start, name_end);
    const std::size_t length = has_braces ? bracketed_length(text) : start + name.size();
    const std::string_view rule = trim(text.substr(0, length).substr(start + name.size()), ":}");
    text.remove_prefix(length);
    if (name.empty()) return "$";
    const bool has_value = name != own && known_.contains(name);
    if (starts_with_any(rule, {"-", "="}) && !has_value) return expanded(rule.substr(1), own);
    if (name == own) return {};
    const bool is_plain = rule.empty() || starts_with_any(rule, {"-", "="});
    return has_value && is_plain ? known_.at(name) : std::string{unknown_part};
  }

  std::string expanded(std::string_view word, const std::string& own) const {
    std::string value;
    char quote = 0;
    while (!word.empty()) {
      const char c = word[0];
      if (c == '$' && quote != '\'') {
        value += take_reference(word, own);
        continue;
      }
      word.remove_prefix(1);
      if (c == '`' && quote != '\'') {
        value += unknown_part;
        word = after(word, "`");
      } else if (contains("\"'", c) && (quote == 0 || quote == c)) {
        quote = quote == 0 ? c : '\0';
      } else if (c == '~' && quote == 0 && (value.empty() || value.ends_with(':'))) {
        value += value_in(known_, "HOME");
      } else {
        value += c;
      }
    }
    return value;
  }

  void assign(const std::string& name, const std::string& value) {
    constexpr std::size_t longest_value = 64U << 10;
    if (!is_variable_name(name) || value.size() > longest_value) return;
    known_[name] = value;
    found.push_back({line_, name, value});
  }

  void assign_words(const std::string& name, const Strings& words) {
    Strings parts;
    for (const std::string& word : words) {
      if (word != "=" && word != "+") parts.push_back(expanded(word, name));
    }
    assign(name, join(parts, ":"));
  }

  void assign_each(const Strings& words) {
    for (const std::string& word : words) {
      const std::string name(trim(before(word, "="), "\""));
      // cmd puts the name inside the quotes.
      const std::string quote = word.starts_with('"') ? "\"" : "";
      if (contains(word, '=')) assign(name, expanded(quote + std::string(after(word, "=")), name));
    }
  }

  void read_lua_call(std::string_view arguments) {
    const std::string name(trim(before(arguments, ","), " \"'"));
    std::string rest(before(after(arguments, ","), "-- "));
    const bool joins_path = contains(rest, "pathJoin");
    for (const char* mark : {"pathJoin", " .. ", "(", ")", ","}) {
      rest = replace_all(rest, mark, " ");
    }
    Strings parts = commands_on(rest).front();
    for (std::string& part : parts) {
      if (is_variable_name(part)) part.insert(0, "$");
      part = expanded(part, name);
    }
    assign(name, join(parts, joins_path ? "/" : ""));
  }

  void read_command(const std::string& first, Strings rest) {
    const auto is_assignment = [](const std::string& word) { return contains(word, '='); };
    if (is_one_of(first, {"source", ".", "\\."}) && !rest.empty()) {
      found.push_back({line_, "", expanded(rest.front(), "")});
    } else if (is_one_of(first, {"export", "declare", "typeset"})) {
      assign_each(rest);
    } else if (is_one_of(lowercase(first),
                         {"set", "@set", "setenv", "prepend-path", "append-path"})) {
      rest.erase(rest.begin(), std::ranges::find_if_not(
                                   rest, [](const std::string& word) { return word[0] == '-'; }));
      if (rest.empty() || is_assignment(rest.front())) return assign_each(rest);
      assign_words(rest.front() == "path" ? "PATH" : rest.front(), {rest.begin() + 1, rest.end()});
    } else if (first == "path=" ||
               (is_variable_name(first) && contains(first, "path") && !has(rest, "="))) {
      // zsh's list, or a function such as pathmunge or fish_add_path.
      assign_words("PATH", rest);
    } else if (first == ":" && !rest.empty() && contains(rest.front(), ":=")) {
      assign_words(std::string(before(after(rest.front(), "${"), ":=")), rest);
    } else if (first == "SETUVAR" && !rest.empty()) {
      assign(std::string(before(rest.back(), ":")), without_fish_escapes(after(rest.back(), ":")));
    } else if (lowercase(first).starts_with("$env:")) {
      if (is_assignment(first)) rest.insert(rest.begin(), {"=", std::string(after(first, "="))});
      if (!rest.empty()) assign_words(std::string(before(after(first, ":"), "=")), rest);
    } else if (!rest.empty() && rest.front() == "=") {
      assign_words(first, rest);
    } else if (!rest.empty() && starts_with_any(rest.front(), {"DEFAULT=", "OVERRIDE="})) {
      assign_words(first, {std::string(after(rest.front(), "="))});
    } else if (std::ranges::all_of(rest, is_assignment)) {
      // In "A=b program", only that program gets the variable.
      rest.insert(rest.begin(), first);
      if (is_assignment(first)) assign_each(rest);
    }
  }

  Values known_;
  std::string folder_;
  std::string document_end_;
  int line_ = 0;
};

}  // namespace

std::vector<Assignment> assignments_in(std::string_view text, const std::string& folder,
                                       Values known) {
  ScriptReader reader(std::move(known), folder);
  std::string command;
  int first_line = 0;
  int number = 0;
  for (const std::string_view line : lines_of(text)) {
    ++number;
    if (command.empty()) first_line = number;
    command += line;
    if (command.ends_with('\\')) {
      command.pop_back();
      continue;
    }
    reader.read_line(command, first_line);
    command.clear();
  }
  return reader.found;
}

}  // namespace doctor::formats
