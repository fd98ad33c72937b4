#pragma once

#include <optional>

#include "engine/search.hpp"

namespace doctor::engine {

/// Probes this machine for the wanted facts, as a shell with this environment sees it.
using Prober = std::function<Facts(FactMask wanted, const Facts& known, const os::Environment&)>;

/// The test kernel, a compile or a package's exercise, which has failed in these facts.
/// `unchanging` are those of them that no setting can change.
std::optional<Experiment> own_experiment(const Keyword& id, const Facts& facts, Facts unchanging,
                                         const Prober& probe, const Deadline& deadline);

/// The user's command, with its output hidden. The facts hold its first run.
Experiment retry_of(const Strings& arguments, const Facts& facts, const Deadline& deadline);

}  // namespace doctor::engine
