#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "logs/log_reader.hpp"
#include "model/report.hpp"

namespace doctor::logs {

/// One failure in a log, as a finding for each cause that fits it, the likeliest first. Never
/// empty.
using Candidates = std::vector<Finding>;

struct Explanation {
  std::vector<Candidates> failures;  ///< The root first.
  Strings remarks;
  bool unexplained = false;  ///< A failure may concern the GPU, and no cause is known for it.
  bool harmless = false;     ///< It shows only the program's own fault, or that the GPU works.
  bool machine_examined = false;
  std::optional<LogSummary> log;
  PrivateText names;
  std::size_t file = 0;  ///< The log that shows the root.
};

/// Changes a finding, given the lines that show it.
using Tailor = std::function<void(const MatchGroup&, Finding&)>;

/// Puts causes before their consequences, and leaves out what those explain.
Explanation rank(std::vector<MatchGroup> groups, const Tailor& tailor = {});

/// Of each failure's candidates, the first keeps its severity; the others become notes.
Report report_of(const Explanation& explanation);

}  // namespace doctor::logs
