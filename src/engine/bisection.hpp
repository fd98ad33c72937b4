#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/facts/settings.hpp"

/// Finds the settings that make an experiment fail. It knows them only by their numbers, and is
/// pure but for what `Bench::run` does.
namespace doctor::engine {

struct RunOutcome {
  bool passed = false;
  std::string error;  ///< What it said, and how it ended.
  std::string gist;   ///< The same for the same failure.
};

/// The numbers of the settings that a run goes without, in order.
using Removal = std::vector<std::size_t>;

struct Bench {
  /// Runs these side by side. None once the deadline has come.
  std::function<std::optional<std::vector<RunOutcome>>(const std::vector<Removal>&)> run;
  std::size_t width = 1;  ///< The most runs in one call.
  /// How often it must pass without the culprits, and fail with them.
  int confirmations = 3;
  /// Whether so much time has gone that fewer confirmations must do.
  std::function<bool()> is_late = [] { return false; };
};

struct Bisection {
  SearchEnd end = SearchEnd::unfinished;
  Removal culprits;
  Removal partners;
  std::vector<SearchRun> runs;
  int confirmations = 0;
};

/// From this rank on, the error itself points to the setting.
inline constexpr int telling_rank = 2;

/// `ranks` has a number for each setting, falling. Those of a higher rank are removed first, so the
/// lowest should be what a program is likeliest to need. `first` is the failure with all of them.
Bisection bisect(const std::vector<int>& ranks, const RunOutcome& first, const Bench& bench);

}  // namespace doctor::engine
