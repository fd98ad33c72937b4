#include "checks/check.hpp"
#include "knowledge/causes.hpp"
#include "tools/pages.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell.hpp"

namespace doctor::manual {
namespace {

using commands::Command;
using commands::Completion;
using commands::Option;

std::string check_ids() {
  Strings ids;
  for (const checks::Check& check : checks::all_checks()) {
    add_once(ids, std::string(before(check.id, ".")));
    ids.emplace_back(check.id);
  }
  return join(ids, " ");
}

std::string cause_ids() { return join(knowledge::cause_ids(), " "); }

/// What may follow the option. `checks` and `causes` are how the shell refers to those lists.
std::string values_of(const Option& option, std::string checks, std::string causes) {
  if (option.completion == Completion::checks) return checks;
  if (option.completion == Completion::causes) return causes;
  return join(choices_of(option), " ");
}

/// It stands for no command too.
const Command& default_command() { return documented_commands().front(); }

/// The empty group is the top level.
Strings commands_in(const std::string& group) {
  Strings names;
  for (const Command& command : documented_commands()) {
    if (command.group == group) names.push_back(command.name);
  }
  return names;
}

/// The branches of the three `case` statements in the function below.
struct Branches {
  std::string commands;
  std::string values;
  std::string words;
};

void add_branches(const Command& command, Branches& branches) {
  const std::string key = replace_all(full_name(command), " ", "-");
  const std::string parent = command.group.empty() ? default_command().name : command.group;
  branches.commands += formatted("      {}:{}) command='{}' ;;\n", parent, command.name, key);

  Strings options{"--help"};
  Strings arguments = commands_in(command.name);
  if (&command == &default_command()) arguments = commands_in("");
  for (const Option& option : command.options) {
    const Strings names = names_of(option);
    append(options, names);
    if (names.empty()) arguments = choices_of(option);
    if (names.empty() || value_of(option).empty()) continue;
    branches.values +=
        formatted("    {}:{}) candidates=\"{}\" && return ;;\n", key,
                  join(names, " | " + key + ":"), values_of(option, "$checks", "$causes"));
  }
  branches.words += formatted("    {}:-*) candidates=\"{}\" ;;\n", key, join(options, " "));
  branches.words += formatted("    {}:*) candidates=\"{}\" ;;\n", key, join(arguments, " "));
}

// Sets `candidates` from the words before the cursor, in the syntax that bash and zsh share. None
// means a file.
std::string candidates_function() {
  Branches branches;
  for (const Command& command : documented_commands()) add_branches(command, branches);
  return formatted(R"(# {}
# _cuda_doctor_candidates CURRENT PREVIOUS EARLIER...
_cuda_doctor_candidates() {{
  local checks="{}"
  local causes="{}"
  local command={} word
  for word in "${{@:3}}"; do
    case $command:$word in
{}    esac
  done
  case $command:$2 in
{}  esac
  case $command:$1 in
{}  esac
}}
)",
                   generated_notice, check_ids(), cause_ids(), default_command().name,
                   branches.commands, branches.values, branches.words);
}

std::string fish_word(std::string_view text) { return shell_word(Shell::fish, text); }

std::string fish_seen(const Strings& names) {
  return "__fish_seen_subcommand_from " + join(names, " ");
}

std::string fish_command_line(const Command& command) {
  std::string condition = "__fish_use_subcommand";
  if (!command.group.empty()) {
    condition = fish_seen({command.group}) + "; and not " + fish_seen(commands_in(command.group));
  }
  return formatted("complete -c cuda-doctor -f -n {} -a {} -d {}\n", fish_word(condition),
                   command.name, fish_word(command.description));
}

std::string fish_option_line(const Command& command, const Option& option) {
  const std::string values =
      values_of(option, "(__fish_complete_list , __cuda_doctor_checks)", "(__cuda_doctor_causes)");
  if (names_of(option).empty() && values.empty()) return {};
  std::string condition = fish_seen({command.name});
  if (&command == &default_command()) {
    Strings others = commands_in("");
    std::erase(others, command.name);
    condition = "not " + fish_seen(others);
  }
  std::string line = "complete -c cuda-doctor -n " + fish_word(condition);
  for (const std::string& name : names_of(option)) {
    line += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
  }
  if (option.completion == Completion::files) {
    line += " -rF";
  } else if (!value_of(option).empty()) {
    line += " -x";
  }
  if (!values.empty()) line += " -a " + fish_word(values);
  return line + " -d " + fish_word(option.help) + "\n";
}

}  // namespace

std::string bash_completion() {
  return "# shellcheck shell=bash\n" + candidates_function() + R"(
_cuda_doctor() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} candidates
  _cuda_doctor_candidates "$current" "$previous" "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  local last=${current##*,}
  mapfile -t COMPREPLY < <(compgen -P "${current%"$last"}" -W "$candidates" -- "$last")
}
complete -o default -F _cuda_doctor cuda-doctor
)";
}

std::string zsh_completion() {
  return "#compdef cuda-doctor\n" + candidates_function() + R"(
local candidates
_cuda_doctor_candidates "$PREFIX" "${words[CURRENT - 1]}" "${(@)words[2,CURRENT - 1]}"
if [[ -n $candidates ]]; then
  compset -P '*,'
  compadd -- ${=candidates}
else
  _files
fi
)";
}

std::string fish_completion() {
  std::string script = formatted(R"(# {}
function __cuda_doctor_checks
  string split ' ' {}
end
function __cuda_doctor_causes
  string split ' ' {}
end
)",
                                 generated_notice, fish_word(check_ids()), fish_word(cause_ids()));
  for (const Command& command : documented_commands()) {
    script += fish_command_line(command);
    for (const Option& option : command.options) script += fish_option_line(command, option);
  }
  return script;
}

}  // namespace doctor::manual
