#include "commands/time_limit.hpp"

#include <mutex>

#include "commands/output.hpp"
#include "os/lifetime.hpp"
#include "os/watchdog.hpp"
#include "util/format.hpp"

namespace doctor::commands {
namespace {

Clock::time_point time_limit_started;
std::mutex unsaved_mutex;
std::string unsaved_report;

os::TimeLimit time_limit_in(const Options& options, const Command& command) {
  const Milliseconds allowed = options.timeout();
  if (options.timeout_seconds && !command.times_each_node) {
    // A report that was made at the deadline must still be saved, and all within a second.
    return {.allowed = allowed, .patience = Milliseconds(450), .ends_slow_work = true};
  }
  // The run may rightly go on for long, so only a call that is stuck is given up.
  return {.allowed = allowed, .patience = std::max(allowed / 2, Milliseconds(1000))};
}

void end_at_stall(const Options& options, const os::Stall& stall) {
  const bool has_command_to_run = options.wraps_command && !stall.exit_code_of_command;
  const auto last_words = [&] {
    complain(formatted("the deadline (--timeout) came while {} {}",
                       stall.kind == os::Wait::input ? "reading" : "waiting for", stall.path));
    if (has_command_to_run) complain("the command gets no diagnosis");
    const std::scoped_lock lock(unsaved_mutex);
    if (!unsaved_report.empty()) print_unsaved_report(unsaved_report, options);
  };
  if (has_command_to_run) os::end_early(output::exit_bad_use_of_run, options.wrapped, last_words);
  os::end_early(stall.exit_code_of_command.value_or(output::exit_no_verdict), {}, last_words);
}

}  // namespace

void start_time_limit(const Options& options, const Command& command) {
  time_limit_started = Clock::now();
  os::start_watchdog(time_limit_in(options, command),
                     [options](const os::Stall& stall) { end_at_stall(options, stall); });
}

Deadline deadline_of(const Options& options) {
  const Milliseconds spent(ms_since(time_limit_started));
  // Reports say how long they waited, and a moment is not worth an odd number there.
  if (!options.timeout_seconds || spent < Milliseconds(100)) return Deadline(options.timeout());
  return Deadline(std::max(options.timeout() - spent, Milliseconds(0)));
}

void hold_unsaved_report(std::string rendered) {
  const std::scoped_lock lock(unsaved_mutex);
  unsaved_report = std::move(rendered);
}

}  // namespace doctor::commands
