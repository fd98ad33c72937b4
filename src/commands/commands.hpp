#pragma once

#include "commands/options.hpp"
#include "model/report.hpp"

/// Each returns the exit code, or throws InputError.
namespace doctor::commands {

int run_check(const Options& options);
int run_env(const Options& options);
int run_explain(const Options& options);
int run_inspect(const Options& options);
int run_show(const Options& options);
int run_diff(const Options& options);
int run_validate(const Options& options);
int run_fleet_run(const Options& options);
int run_fleet_summarize(const Options& options);
int run_list(const Options& options);

/// Does what the command line says, and returns the exit code.
int run(const Strings& words);

/// The deadline of `validate` under these options.
Milliseconds time_for_validation(const Options& options);

/// Examines this machine on the options' terms, with progress on a terminal.
Report examine_machine(const Options& options);

}  // namespace doctor::commands
