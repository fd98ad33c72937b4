#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "commands/site_rules.hpp"
#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

#include "gpu/worker_protocol.hpp"
#include "output/monitoring.hpp"

namespace doctor::commands {
namespace {

int dispatch(const Options& options) {
  // Better to learn this now than after the work is done.
  if (writes_to_file(options)) os::require_writable(options.output);
  if (options.command != Command::diff) load_site_rules(options.rules);
  switch (options.command) {
    case Command::check: return run_check(options);
    case Command::env: return run_env(options);
    case Command::explain: return run_explain(options);
    case Command::inspect: return run_inspect(options);
    case Command::show: return run_show(options);
    case Command::diff: return run_diff(options);
    case Command::validate: return run_validate(options);
    case Command::fleet_run: return run_fleet_run(options);
    case Command::summarize: return run_fleet_summarize(options);
    case Command::list: return run_list(options);
  }
  return exit_bad_input;
}

void complain(std::string_view message) {
  for (const auto line : lines_of(message))
    os::write_errors(formatted("cuda-doctor: {}\n", printable_text(line)));
}

}  // namespace

int run(const Strings& words) {
  try {
    if (words.size() == 1 && words.front() == worker::command_word) worker::serve();
    os::guard_lifetime();
    const auto options = parse_command_line(words);
    return options ? dispatch(*options) : exit_ok;
  } catch (const InputError& error) {
    complain(error.what());
    // To Nagios, 2 would mean that the node is critical.
    return has(words, "nagios") || has(words, "--format=nagios") ? output::nagios_unknown
                                                                 : exit_bad_input;
  } catch (const std::exception& error) {
    complain(formatted("internal error: {}", error.what()));
    return exit_no_verdict;
  }
}

}  // namespace doctor::commands
