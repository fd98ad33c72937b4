#pragma once

#include "logs/ranking.hpp"
#include "model/report.hpp"

namespace doctor::logs {

/// Whether a look at this machine could confirm or rule out any candidate.
bool machine_can_decide(const Explanation& explanation);

/// Weighs the candidates against this machine's check report. The log may come from another
/// machine, so every failure keeps a candidate, and this machine's other faults stay out.
Report report_against(Explanation explanation, const Report& machine);

}  // namespace doctor::logs
