#include "checks/check.hpp"
#include "commands/options.hpp"
#include "knowledge/causes.hpp"
#include "tools/pages.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/shell.hpp"

namespace doctor::manual {
namespace {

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
std::string values_of(const commands::OptionUsage& option, std::string_view checks,
                      std::string_view causes) {
  if (is_one_of(option.value, {"IDS", "ID"}))
    return std::string(option.value == "IDS" ? checks : causes);
  return join(option.choices, " ");
}

bool takes_file(const commands::OptionUsage& option) {
  return is_one_of(option.value, {"FILE", "DIR", "PATH", "EXE", "REPORT"});
}

// "check" stands for no command too.
std::string subcommands_of(const std::string& command) {
  Strings names;
  for (const commands::CommandUsage& other : commands::command_usages()) {
    if (command == "check" ? !contains(other.name, " ") : other.name.starts_with(command + " "))
      names.push_back(words_of(other.name).back());
  }
  return join(names, " ");
}

// Sets `candidates` from the words before the cursor, in the syntax that bash and zsh share. None
// means a file.
std::string candidates_function() {
  std::string values;
  std::string words;
  Strings commands;
  for (const commands::CommandUsage& command : commands::command_usages()) {
    const std::string name = words_of(command.name).back();
    commands.push_back(name);
    Strings options{"--help"};
    std::string arguments = subcommands_of(command.name);
    for (const commands::OptionUsage& option : command.options) {
      append(options, option.names);
      if (option.names.empty()) arguments = join(option.choices, " ");
      if (option.names.empty() || option.value.empty()) continue;
      values += formatted("    {0}:{1}) candidates=\"{2}\" && return ;;\n", name,
                          join(option.names, " | " + name + ":"),
                          values_of(option, "$checks", "$causes"));
    }
    words += formatted("    {0}:-*) candidates=\"{1}\" ;;\n    {0}:*) candidates=\"{2}\" ;;\n",
                       name, join(options, " "), arguments);
  }
  return formatted(R"(# _cuda_doctor_candidates CURRENT PREVIOUS EARLIER...
_cuda_doctor_candidates() {{
  local checks="{}"
  local causes="{}"
  local command=check word
  for word in "${{@:3}}"; do
    case $command:$word in check:* | fleet:*) case $word in {}) command=$word ;; esac ;; esac
  done
  case $command:$2 in
{}  esac
  case $command:$1 in
{}  esac
}}
)",
                   check_ids(), cause_ids(), join(commands, " | "), values, words);
}

}  // namespace

std::string bash_completion() {
  return formatted("# shellcheck shell=bash\n# {}\n{}", generated_notice, candidates_function()) +
         R"(
_cuda_doctor() {
  local current=${COMP_WORDS[COMP_CWORD]} candidates
  _cuda_doctor_candidates "$current" "${COMP_WORDS[COMP_CWORD - 1]}" "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  local last=${current##*,}
  mapfile -t COMPREPLY < <(compgen -P "${current%"$last"}" -W "$candidates" -- "$last")
}
complete -o default -F _cuda_doctor cuda-doctor
)";
}

std::string zsh_completion() {
  return formatted("#compdef cuda-doctor\n# {}\n{}", generated_notice, candidates_function()) + R"(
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
  const auto quoted = [](std::string_view text) { return shell_word(Shell::fish, text); };
  std::string script = formatted(
      "# {}\nfunction __cuda_doctor_checks\n  string split ' ' {}\nend\nfunction "
      "__cuda_doctor_causes\n  string split "
      "' ' {}\nend\n",
      generated_notice, quoted(check_ids()), quoted(cause_ids()));
  for (const commands::CommandUsage& command : commands::command_usages()) {
    const std::string name = words_of(command.name).back();
    script += formatted(
        "complete -c cuda-doctor -f -n {} -a {} -d {}\n",
        quoted(name == command.name
                   ? "__fish_use_subcommand"
                   : "__fish_seen_subcommand_from fleet; and not __fish_seen_subcommand_from " +
                         subcommands_of("fleet")),
        name, quoted(command.description));
    const std::string condition =
        name == "check"
            ? "not __fish_seen_subcommand_from" + replace_all(subcommands_of(name), "check", "")
            : "__fish_seen_subcommand_from " + name;
    for (const commands::OptionUsage& option : command.options) {
      const std::string values = values_of(option, "(__fish_complete_list , __cuda_doctor_checks)",
                                           "(__cuda_doctor_causes)");
      if (option.names.empty() && values.empty()) continue;
      script += "complete -c cuda-doctor -n " + quoted(condition);
      for (const std::string& each : option.names)
        script += each.starts_with("--") ? " -l " + each.substr(2) : " -s " + each.substr(1);
      if (!option.value.empty()) script += takes_file(option) ? " -rF" : " -x";
      script += formatted("{} -d {}\n", values.empty() ? "" : " -a " + quoted(values),
                          quoted(option.description));
    }
  }
  return script;
}

}  // namespace doctor::manual
