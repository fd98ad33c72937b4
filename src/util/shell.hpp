#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/reflect.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(Shell, bash, zsh, fish, csh, powershell, cmd)

/// The syntax that a program such as "/bin/tcsh" or "-bash" takes, if it is a shell.
std::optional<Shell> shell_of_program(std::string_view program);

/// One word that the shell reads back as exactly this text.
std::string shell_word(Shell shell, std::string_view text);

/// A text, or the name of a variable.
struct WordPart {
  std::string text;
  bool is_variable = false;
};
/// One word in which the shell puts the variables' values. Not for cmd.
std::string shell_word(Shell shell, const std::vector<WordPart>& parts);
std::string reference_in_double_quotes(Shell shell, std::string_view variable);

/// The word for the program that a command starts.
std::string shell_program(Shell shell, std::string_view path);

/// The command that sets a variable, or unsets it. Where the value only adds to `old`, the command
/// refers to it.
std::string set_variable_command(Shell shell, std::string_view name,
                                 const std::optional<std::string>& value,
                                 std::string_view old = {});

/// The command that takes entries, given as words of the shell, out of a variable's list. Empty in
/// the shells for which none is known.
std::string remove_entries_command(Shell shell, std::string_view name, char separator,
                                   const Strings& words);

/// The command that lifts the limit on address space; empty in shells that have none.
std::string lift_address_limit_command(Shell shell);

}  // namespace doctor
