#include <utility>

#include "commands/check.hpp"
#include "commands/output.hpp"
#include "commands/own_inputs.hpp"
#include "engine/command_run.hpp"
#include "model/facts/command.hpp"
#include "os/streams.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::commands {
namespace {

Report run_and_diagnose(Options& options) {
  if (options.wrapped.empty()) {
    throw InputError("run needs a command, as in: cuda-doctor run -- python train.py");
  }
  validate_machine_options(options);
  constexpr double seconds_for_retries = 600;
  if (options.request.retry && !options.timeout_seconds) {
    options.timeout_seconds = seconds_for_retries;
  }
  const std::string output_before = state_of_output(options);
  const Facts watched = engine::watch(options.wrapped);
  restart_clock();
  // Nothing that goes wrong from here on may change the exit code.
  try {
    bool line_is_open = watched.find<WatchedCommand>()->line_is_open;
    const auto start_own_line = [&] {
      if (std::exchange(line_is_open, false)) os::write_errors("\n");
    };
    bool showed_progress = false;
    const auto progress = [&](std::string_view doing) {
      showed_progress = shows_progress(options);
      if (showed_progress) start_own_line();
      show_progress(options, formatted("cuda-doctor: {}...", doing));
    };
    Report report = engine::examine_command(options.wrapped, watched, options.request,
                                            Deadline(options.timeout()), progress);
    if (showed_progress) show_progress(options, "");
    if (report.remarks || !report.findings.empty()) start_own_line();
    const std::string output_now = state_of_output(options);
    options.command_wrote_output = !output_now.empty() && output_now != output_before;
    return deliver_new(std::move(report), options);
  } catch (const std::exception& error) {
    complain(error.what());
    return {.command = CommandResult{watched.find<WatchedCommand>()->exit_code}};
  }
}

}  // namespace

Command run_command(Options& options) {
  OptionList list{{"command", &options.wrapped, "The command and its arguments, after --",
                   "COMMAND", Completion::files},
                  {"--retry", &options.request.retry,
                   "If it fails, run it again in other environments, to find and prove the fix"}};
  append(list, machine_options(options));
  first_where(list, [](const Option& option) { return option.names == "--timeout"; })->help =
      "Deadline for the diagnosis, never for the command (60; 600 with --retry)";
  return {.name = "run",
          .description = "Run your own program, and say why it failed or never used the GPU",
          .options = list,
          .formats = usual_formats(),
          .exit_rule = output::ExitRule::of_command,
          .run = [&options] { return run_and_diagnose(options); }};
}

}  // namespace doctor::commands
