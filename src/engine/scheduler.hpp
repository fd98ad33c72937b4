#pragma once

#include <span>

#include "probes/probe.hpp"

namespace doctor::engine {

/// Adds the wanted facts, and those they rest on, to the known ones. Each probe starts when its
/// inputs are there. Returns soon after the context's deadline, whatever is still running: its fact
/// is then "timed out".
Facts gather(std::span<const probes::Probe> probes, FactMask wanted, const Facts& known,
             const probes::Context& context);

}  // namespace doctor::engine
