#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/command.hpp"

/// The files that are written from the table of commands, the registry of checks and the causes.
namespace doctor::manual {

inline constexpr std::string_view generated_notice =
    "Written by ./dev docs from the code; edit that, not this.";

/// The table of commands, without hidden options.
const std::vector<commands::Command>& documented_commands();
/// "fleet run"
std::string full_name(const commands::Command& command);
/// "-o", "--output". None for an argument.
Strings names_of(const commands::Option& option);
Strings choices_of(const commands::Option& option);
/// "FILE" or "auto|always|never". Empty for a flag.
std::string value_of(const commands::Option& option);

std::string man_page();
std::string commands_page();
std::string checks_page();
std::string causes_page();
std::string packages_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace doctor::manual
