#include <variant>

#include "tools/pages.hpp"

namespace doctor::manual {

const std::vector<commands::Command>& documented_commands() {
  static commands::Options options;
  static const std::vector<commands::Command> table = [] {
    auto all = commands::all_commands(options);
    for (commands::Command& command : all) {
      std::erase_if(command.options, [](const auto& option) { return option.help.empty(); });
    }
    return all;
  }();
  return table;
}

std::string full_name(const commands::Command& command) {
  return std::string(trim(command.group + " " + command.name));
}

Strings names_of(const commands::Option& option) {
  if (!option.names.starts_with('-')) return {};
  return split(option.names, ',');
}

Strings choices_of(const commands::Option& option) {
  if (const auto* choice = std::get_if<commands::Choice>(&option.target)) return choice->names;
  return {};
}

std::string value_of(const commands::Option& option) {
  return option.value + join(choices_of(option), "|");
}

}  // namespace doctor::manual
