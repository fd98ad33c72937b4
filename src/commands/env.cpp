#include <algorithm>
#include <memory>

#include "commands/check.hpp"
#include "commands/output.hpp"
#include "model/facts/machine.hpp"
#include "os/streams.hpp"
#include "util/lists.hpp"
#include "util/shell.hpp"
#include "util/unicode.hpp"

namespace doctor::commands {
namespace {

// No comments, and for some shells a semicolon after each command: their eval joins all the lines.
void print_change(const EnvironmentChange& change, Shell shell) {
  Strings commands;
  for (const auto& [name, value] : change.variables) {
    commands.push_back(set_variable_command(shell, name, value));
  }
  if (change.lift_address_limit) commands.push_back(lift_address_limit_command(shell));
  const bool joins_lines =
      shell == Shell::csh || shell == Shell::fish || shell == Shell::powershell;
  const std::string ending = joins_lines ? ";\n" : "\n";
  for (const std::string& command : commands) {
    if (!command.empty()) os::write_output(command + ending);
  }
}

Report run_env(const Options& options, std::optional<Shell> shell) {
  const Report machine = examine_machine(options);
  const Session session = machine.record.facts.get<Session>().value_or({});
  print_change(machine.proven_change, shell.value_or(session.shell));
  for (const Finding& finding : machine.findings) {
    const bool is_fixed = std::ranges::any_of(finding.fixes, &Fix::verified);
    if (options.quiet || finding.severity != Severity::error || is_fixed) continue;
    complain("no proven change of environment fixes this: " + printable_text(finding.summary));
  }
  // The status is that of printing the fixes, whatever the machine's is.
  if (machine.duration_ms < options.timeout().count()) return {.status = ReportStatus::healthy};
  complain("the deadline came before every fix could be tried");
  return {.status = ReportStatus::incomplete};
}

}  // namespace

Command env_command(Options& options) {
  const auto shell = std::make_shared<std::optional<Shell>>();
  OptionList list{{"--shell", choice_of<Shell>(shell.get()),
                   "The syntax to print; by default, that of your shell"}};
  append(list, machine_options(options));
  return {.name = "env",
          .description = "Print the proven fixes, for eval \"$(cuda-doctor env)\"",
          .options = list,
          .run = [&options, shell] { return run_env(options, *shell); }};
}

}  // namespace doctor::commands
