#pragma once

#include <functional>
#include <optional>

#include "engine/suspects.hpp"
#include "model/facts/fact_set.hpp"
#include "util/deadline.hpp"

namespace doctor::engine {

/// Anything that passes or fails in a child.
struct Experiment {
  Keyword id;
  /// None where the deadline cut it short.
  std::function<std::optional<RunOutcome>(const os::Environment&)> run;
  RunOutcome first;  ///< The failure that is to be explained.
  std::size_t width = 1;
  int confirmations = 3;
  Strings programs;  ///< Their folders stay on PATH.
};

/// `ending` is how it ended, and `output` what it said.
RunOutcome failure(const std::string& ending, const std::string& output);

/// Runs the experiment until it is known which of this shell's settings make it fail, if any do.
/// With a `known_fix`, only the variables of that fix are tried.
Search search_settings(const Experiment& experiment, const Facts& facts,
                       const EnvironmentChange& on_top_of, const Deadline& deadline,
                       const EnvironmentChange& known_fix = {});

}  // namespace doctor::engine
