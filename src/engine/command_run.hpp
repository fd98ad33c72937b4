#pragma once

#include "engine/examination.hpp"

namespace doctor::engine {

/// Runs the user's command once, and gives the facts of that. Call it before any thread exists.
Facts watch(const Strings& arguments);

/// Says why the watched command failed, or stayed on the CPU. It looks at the machine only where
/// that could tell, and runs the command again only if the request says `retry`.
Report examine_command(const Strings& arguments, const Facts& watched, const Request& request,
                       const Deadline& deadline, const Progress& progress);

}  // namespace doctor::engine
