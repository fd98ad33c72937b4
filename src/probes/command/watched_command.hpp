#pragma once

#include "model/facts/command.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// Runs the user's command once, in the foreground. Call it before any thread exists.
WatchedCommand watch_command(const Context& context, const Strings& arguments, Shell shell);

}  // namespace doctor::probes
