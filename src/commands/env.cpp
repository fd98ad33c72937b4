#include "commands/commands.hpp"
#include "model/facts/machine.hpp"
#include "os/streams.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::commands {

int run_env(const Options& options) {
  const Report report = examine_machine(options);
  const Shell shell = enum_named<Shell>(options.shell)
                          .value_or(report.record.facts.get<Session>().value_or({}).shell);
  Strings commands;
  for (const auto& [name, value] : report.proven_change.variables)
    commands.push_back(set_variable_command(shell, name, value));
  if (report.proven_change.lift_address_limit)
    commands.push_back(lift_address_limit_command(shell));
  // No comments, and for these shells a semicolon after each command: their eval gets all the lines
  // as one.
  const bool lines_are_joined =
      shell == Shell::csh || shell == Shell::fish || shell == Shell::powershell;
  for (const std::string& command : commands) {
    if (!command.empty()) os::write_output(command + (lines_are_joined ? ";\n" : "\n"));
  }
  for (const Finding& finding : report.findings) {
    if (options.quiet || finding.severity != Severity::error ||
        std::ranges::any_of(finding.fixes, &Fix::verified))
      continue;
    os::write_errors(formatted("cuda-doctor: no proven change of environment fixes this: {}\n",
                               printable_text(finding.summary)));
  }
  const bool cut_short = report.duration_ms >= options.timeout().count();
  if (cut_short)
    os::write_errors("cuda-doctor: the deadline came before every fix could be tried\n");
  return cut_short ? exit_no_verdict : exit_ok;
}

}  // namespace doctor::commands
