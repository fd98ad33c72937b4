#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/reflect.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(Shell, bash, zsh, fish, csh, powershell, cmd)

/// The syntax that a program such as "/bin/tcsh" or "-bash" takes, if it is a shell.
std::optional<Shell> shell_of_program(std::string_view program);

/// One word that the shell reads back as exactly this text.
std::string shell_word(Shell shell, std::string_view text);

/// The same for the program that a command starts.
std::string shell_program(Shell shell, std::string_view path);

/// The command that sets a variable, or unsets it. Where the value only adds to `old`, the command
/// refers to it.
std::string set_variable_command(Shell shell, std::string_view name,
                                 const std::optional<std::string>& value,
                                 std::string_view old = {});

/// The command that lifts the limit on address space; empty in shells that have none.
std::string lift_address_limit_command(Shell shell);

}  // namespace doctor
