#pragma once

#include "commands/command.hpp"
#include "util/deadline.hpp"

/// What `fleet run` shares with `validate`.
namespace doctor::commands {

Option level_option(Options& options);
/// The deadline of `validate` under these options. Throws InputError.
Milliseconds time_for_validation(const Options& options);

}  // namespace doctor::commands
