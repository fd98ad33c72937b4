#include "util/shell.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/path.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace doctor {
namespace {

bool needs_no_quotes(std::string_view text) {
  const auto plain = [](char c) { return is_word_char(c) || contains("/.:,+-@=", c); };
  // zsh expands a leading '=', also after each ':' of an assignment.
  return !text.empty() && text[0] != '=' && !contains(text, ":=") &&
         std::ranges::all_of(text, plain);
}

std::string in_single_quotes(Shell shell, std::string_view text) {
  if (shell == Shell::fish) {
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
  }
  const std::string inner = replace_all(text, "'", "'\\''");
  if (shell != Shell::csh) return "'" + inner + "'";
  // csh expands history even in quotes, and eval "`...`" turns each run of blanks into one.
  return "'" + replace_all(replace_all(inner, "!", "\\!"), "  ", " '' ") + "'";
}

// Takes the bytes that can't be typed from the start of the text.
std::string take_spelled_byte(Shell shell, std::string_view& text) {
  const auto take_byte = [&] {
    const unsigned byte = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    return byte;
  };
  if (shell == Shell::fish) return formatted("\\X{:02x}", take_byte());
  // tcsh would take it for the number of a character.
  if (shell == Shell::csh && (text.front() & 0x80) != 0) {
    return formatted("\"`printf '\\{:03o}'`\"", take_byte());
  }
  if (shell != Shell::bash) return formatted("$'\\{:03o}'", take_byte());
  // This syntax is also for dash, which has no $'...'. $(...) drops a line break at its end, so
  // the next byte goes with it; at the very end, the third character of IFS is one.
  if (trim(text, "\n").empty()) {
    take_byte();
    return "\"${IFS#??}\"";
  }
  std::string octal;
  while (octal.empty() || octal.ends_with("\\012")) octal += formatted("\\{:03o}", take_byte());
  return formatted("\"$(printf '{}')\"", octal);
}

std::string unix_word(Shell shell, std::string_view text) {
  if (needs_no_quotes(text)) return std::string(text);
  std::string word;
  std::string run;
  const auto end_run = [&] {
    if (!run.empty()) word += in_single_quotes(shell, run);
    run.clear();
  };
  while (!text.empty()) {
    if (starts_unprintable(text)) {
      end_run();
      word += take_spelled_byte(shell, text);
    } else {
      run += text.substr(0, utf8_length(text));
      text.remove_prefix(utf8_length(text));
    }
  }
  end_run();
  return or_else(word, "''");
}

std::string powershell_string(std::string_view text) {
  std::string inner(text);
  // PowerShell takes the typographic single quotes for quotes too.
  for (const std::string_view quote : {"'", "\u2018", "\u2019", "\u201A", "\u201B"}) {
    inner = replace_all(inner, quote, formatted("{0}{0}", quote));
  }
  std::string literal = "'" + inner + "'";
  std::string spelled;
  for (const char c : literal) {
    if (static_cast<unsigned char>(c) < ' ') {
      spelled += formatted("' + [char]{} + '", static_cast<int>(c));
    } else {
      spelled += c;
    }
  }
  if (spelled == literal) return literal;
  return "(" + spelled + ")";
}

// For use outside quotes, the only place where cmd can escape anything. It has no spelling for a
// line break.
std::string cmd_escaped(std::string_view text) {
  std::string escaped;
  bool after_percent = false;
  for (const char c : text) {
    if (c == '\n' || c == '\r') continue;
    if (after_percent || contains("^&|<>()\"!", c)) escaped += '^';
    after_percent = c == '%';
    escaped += c;
  }
  return escaped;
}

// Quotes make all else plain.
bool cmd_can_quote(std::string_view text) {
  return text.find_first_of("\"%!\r\n") == std::string_view::npos;
}

// Patterns that take a variable's name, and for `set` its value.
struct Syntax {
  std::string_view reference;
  std::string_view set;
  std::string_view unset;
};

Syntax syntax_of(Shell shell) {
  switch (shell) {
    case Shell::fish: return {"\"${}\"", "set -gx {} {}", "set -e {}"};
    case Shell::csh: return {"\"${{{}}}\"", "setenv {} {}", "unsetenv {}"};
    case Shell::powershell: return {"$env:{}", "$env:{} = {}", "$env:{} = $null"};
    case Shell::cmd: return {"%{}%", "set \"{}={}\"", "set \"{}=\""};
    default: return {"\"${}\"", "export {}={}", "unset {}"};
  }
}

std::string value_expression(Shell shell, std::string_view name, std::string_view value,
                             std::string_view old) {
  const auto literal = [&](std::string_view text) {
    if (shell == Shell::cmd) return std::string(text);
    if (shell == Shell::powershell) return powershell_string(text);
    return unix_word(shell, text);
  };
  if (old.empty() || value.size() <= old.size()) return literal(value);
  const std::string_view plus = shell == Shell::powershell ? " + " : "";
  const std::string reference = formatted(fmt::runtime(syntax_of(shell).reference), name);
  const std::string_view head = value.substr(0, value.size() - old.size());
  const std::string_view tail = value.substr(old.size());
  if (value.ends_with(old) && contains(":; ", head.back())) {
    return formatted("{}{}{}", literal(head), plus, reference);
  }
  if (value.starts_with(old) && contains(":; ", tail.front())) {
    return formatted("{}{}{}", reference, plus, literal(tail));
  }
  return literal(value);
}

}  // namespace

std::optional<Shell> shell_of_program(std::string_view program) {
  const std::string name(before(lowercase(trim(path::name(program), "- \n")), ".exe"));
  if (is_one_of(name, {"sh", "dash", "ash", "ksh", "mksh"})) return Shell::bash;
  if (name == "tcsh") return Shell::csh;
  if (name == "pwsh") return Shell::powershell;
  return enum_named<Shell>(name);
}

std::string shell_word(Shell shell, std::string_view text) {
  if (shell != Shell::powershell && shell != Shell::cmd) return unix_word(shell, text);
  // PowerShell makes a list of a word with a comma, and splits an option at its first dot.
  const bool special = contains(text, ",") || starts_with_any(text, {"-", "@"});
  if (needs_no_quotes(replace_all(text, "\\", "/")) && (shell == Shell::cmd || !special)) {
    return std::string(text);
  }
  if (shell == Shell::powershell) return powershell_string(text);
  if (cmd_can_quote(text)) return formatted("\"{}\"", text);
  return formatted("^\"{}^\"", cmd_escaped(text));
}

std::string reference_in_double_quotes(Shell shell, std::string_view variable) {
  if (shell == Shell::cmd) return formatted("%{}%", variable);
  if (shell == Shell::powershell) return formatted("${{env:{}}}", variable);
  // Quotes end a name in every shell; fish knows no ${NAME}.
  return formatted("${}\"\"", variable);
}

std::string shell_word(Shell shell, const std::vector<WordPart>& parts) {
  std::string word;
  for (const WordPart& part : parts) {
    if (shell != Shell::powershell) {
      word += part.is_variable ? formatted("\"${}\"", part.text) : unix_word(shell, part.text);
    } else if (part.is_variable) {
      word += reference_in_double_quotes(shell, part.text);
    } else {
      std::string text = part.text;
      for (const std::string_view special : {"`", "$", "\"", "\u201C", "\u201D", "\u201E"}) {
        text = replace_all(text, special, formatted("`{}", special));
      }
      word += text;
    }
  }
  return shell == Shell::powershell ? formatted("\"{}\"", word) : or_else(word, "''");
}

std::string shell_program(Shell shell, std::string_view path) {
  std::string word = shell_word(shell, path);
  if (shell == Shell::powershell && word != path) word.insert(0, "& ");
  return word;
}

std::string set_variable_command(Shell shell, std::string_view name,
                                 const std::optional<std::string>& value, std::string_view old) {
  const Syntax syntax = syntax_of(shell);
  if (!value) return formatted(fmt::runtime(syntax.unset), name);
  if (shell == Shell::cmd && !cmd_can_quote(*value)) {
    return formatted("set {}={}", name, cmd_escaped(*value));
  }
  return formatted(fmt::runtime(syntax.set), name, value_expression(shell, name, *value, old));
}

std::string remove_entries_command(Shell shell, std::string_view name, char separator,
                                   const Strings& words) {
  const std::string filter =
      formatted("printenv {0} | tr '{1}' '\\n' | grep -avxF -e {2} | paste -sd '{1}' -", name,
                separator, join(words, " -e "));
  if (shell == Shell::fish) return formatted("set -gx {} ({})", name, filter);
  if (shell != Shell::bash && shell != Shell::zsh) return {};
  return formatted("export {}=\"$({})\"", name, filter);
}

std::string lift_address_limit_command(Shell shell) {
  if (shell == Shell::powershell || shell == Shell::cmd) return {};
  if (shell == Shell::csh) return "unlimit vmemoryuse";
  return "ulimit -v unlimited";
}

}  // namespace doctor
