#include "util/shell.hpp"

#include "util/format.hpp"
#include "util/path.hpp"
#include "util/text.hpp"
#include "util/unicode.hpp"

namespace doctor {
namespace {

bool needs_no_quotes(std::string_view text) {
  const auto plain = [](char c) {
    return is_word_char(c) || contains("/.:,+-@=", std::string_view(&c, 1));
  };
  // zsh expands a leading '=', also after each ':' of an assignment.
  return !text.empty() && text[0] != '=' && !contains(text, ":=") &&
         std::all_of(text.begin(), text.end(), plain);
}

std::string in_single_quotes(Shell shell, std::string_view text) {
  if (shell == Shell::fish)
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
  const std::string inner = replace_all(text, "'", "'\\''");
  if (shell != Shell::csh) return "'" + inner + "'";
  // csh expands history even in quotes, and eval "`...`" turns each run of blanks into one.
  return "'" + replace_all(replace_all(inner, "!", "\\!"), "  ", " '' ") + "'";
}

std::string spelled_byte(Shell shell, char c) {
  const unsigned byte = static_cast<unsigned char>(c);
  if (shell == Shell::fish) return formatted("\\X{:02x}", byte);
  return formatted("$'\\{:03o}'", byte);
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
    const bool unprintable = starts_unprintable(text);
    const std::size_t length = unprintable ? 1 : utf8_length(text);
    if (unprintable) {
      end_run();
      word += spelled_byte(shell, text[0]);
    } else {
      run += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  end_run();
  return word.empty() ? "''" : word;
}

std::string powershell_string(std::string_view text) {
  std::string inner(text);
  // PowerShell takes the typographic single quotes for quotes too.
  for (const std::string_view quote : {"'", "\u2018", "\u2019", "\u201A", "\u201B"}) {
    inner = replace_all(inner, quote, formatted("{0}{0}", quote));
  }
  const std::string literal = "'" + inner + "'";
  std::string spelled;
  for (const char c : literal) {
    spelled += static_cast<unsigned char>(c) < ' '
                   ? formatted("' + [char]{} + '", static_cast<int>(c))
                   : std::string(1, c);
  }
  return spelled == literal ? literal : "(" + spelled + ")";
}

// For use outside quotes, the only place where cmd can escape anything. It has no spelling for a
// line break.
std::string cmd_escaped(std::string_view text) {
  std::string escaped;
  bool after_percent = false;
  for (const char c : text) {
    if (c == '\n' || c == '\r') continue;
    if (after_percent || contains("^&|<>()\"!", std::string_view(&c, 1))) escaped += '^';
    after_percent = c == '%';
    escaped += c;
  }
  return escaped;
}

// Quotes make all else plain.
bool cmd_can_quote(std::string_view text) {
  return text.find_first_of("\"%!\r\n") == std::string_view::npos;
}

std::string variable_reference(Shell shell, std::string_view name) {
  switch (shell) {
    case Shell::csh: return formatted("\"${{{}}}\"", name);
    case Shell::powershell: return formatted("$env:{}", name);
    case Shell::cmd: return formatted("%{}%", name);
    default: return formatted("\"${}\"", name);
  }
}

std::string value_expression(Shell shell, std::string_view name, std::string_view value,
                             std::string_view old) {
  const auto literal = [&](std::string_view text) {
    if (shell == Shell::cmd) return std::string(text);
    return shell == Shell::powershell ? powershell_string(text) : unix_word(shell, text);
  };
  if (old.empty() || value.size() <= old.size()) return literal(value);
  const std::string_view plus = shell == Shell::powershell ? " + " : "";
  const std::string_view head = value.substr(0, value.size() - old.size());
  const std::string_view tail = value.substr(old.size());
  if (value.ends_with(old) && contains(":; ", head.substr(head.size() - 1))) {
    return formatted("{}{}{}", literal(head), plus, variable_reference(shell, name));
  }
  if (value.starts_with(old) && contains(":; ", tail.substr(0, 1))) {
    return formatted("{}{}{}", variable_reference(shell, name), plus, literal(tail));
  }
  return literal(value);
}

std::string unset_command(Shell shell, std::string_view name) {
  switch (shell) {
    case Shell::fish: return formatted("set -e {}", name);
    case Shell::csh: return formatted("unsetenv {}", name);
    case Shell::powershell: return formatted("$env:{} = $null", name);
    case Shell::cmd: return formatted("set \"{}=\"", name);
    default: return formatted("unset {}", name);
  }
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
  if (needs_no_quotes(replace_all(text, "\\", "/")) && (shell == Shell::cmd || !special))
    return std::string(text);
  if (shell == Shell::powershell) return powershell_string(text);
  return cmd_can_quote(text) ? formatted("\"{}\"", text) : "^\"" + cmd_escaped(text) + "^\"";
}

std::string shell_program(Shell shell, std::string_view path) {
  const std::string word = shell_word(shell, path);
  return shell == Shell::powershell && word != path ? "& " + word : word;
}

std::string set_variable_command(Shell shell, std::string_view name,
                                 const std::optional<std::string>& value, std::string_view old) {
  if (!value) return unset_command(shell, name);
  const std::string expression = value_expression(shell, name, *value, old);
  switch (shell) {
    case Shell::fish: return formatted("set -gx {} {}", name, expression);
    case Shell::csh: return formatted("setenv {} {}", name, expression);
    case Shell::powershell: return formatted("$env:{} = {}", name, expression);
    case Shell::cmd:
      return cmd_can_quote(*value) ? formatted("set \"{}={}\"", name, expression)
                                   : formatted("set {}={}", name, cmd_escaped(*value));
    default: return formatted("export {}={}", name, expression);
  }
}

std::string lift_address_limit_command(Shell shell) {
  if (shell == Shell::powershell || shell == Shell::cmd) return {};
  return shell == Shell::csh ? "unlimit vmemoryuse" : "ulimit -v unlimited";
}

}  // namespace doctor
