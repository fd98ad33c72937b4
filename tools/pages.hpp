#pragma once

#include <string>

/// The files that are written from the code: the options' parser, the registry of checks and the
/// causes' pages.
namespace doctor::manual {

inline constexpr std::string_view generated_notice =
    "Written by ./dev docs from the code; edit that, not this.";

std::string man_page();
std::string commands_page();
std::string checks_page();
std::string causes_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace doctor::manual
