#include "commands/dispatch.hpp"

#include <exception>

#include "commands/command.hpp"
#include "commands/output.hpp"
#include "commands/own_inputs.hpp"
#include "commands/site_rules.hpp"
#include "commands/time_limit.hpp"
#include "gpu/worker_protocol.hpp"
#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "os/watchdog.hpp"
#include "util/error.hpp"
#include "util/format.hpp"

namespace doctor::commands {
namespace {

int parse_and_run(const Strings& words, Options& options) {
  const std::vector<Command> commands = all_commands(options);
  const Command* command = parse_command_line(words, commands, options);
  if (command == nullptr) return output::exit_ok;
  start_time_limit(options, *command);
  // Better to learn this now than after the work is done.
  if (writes_to_file(options)) {
    os::require_writable(options.output);
    refuse_output_onto_named_input(*command, options);
  }
  if (command->takes_rules) load_site_rules(options.rules);
  const Report report = command->run();
  // The report may be in a file, or too short to say so.
  for (const std::string& path : os::paths_that_hang()) {
    complain("the file system did not answer for " + path);
  }
  return output::exit_code_of(report, {command->exit_rule, format_of(options), options.strict});
}

}  // namespace

int run(const Strings& words) {
  Options options;
  try {
    if (words.size() == 1 && words.front() == worker::command_word) worker::serve();
    os::guard_lifetime(words);
    return parse_and_run(words, options);
  } catch (const InputError& error) {
    complain(error.what());
    if (options.wraps_command) return output::exit_bad_use_of_run;
    return output::exit_code_for_bad_input(format_of(options));
  } catch (const std::exception& error) {
    complain(formatted("internal error: {}", error.what()));
    return options.wraps_command ? output::exit_bad_use_of_run : output::exit_no_verdict;
  }
}

}  // namespace doctor::commands
