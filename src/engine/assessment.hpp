#pragma once

#include "engine/proof.hpp"

namespace doctor::engine {

/// From facts to a report's checks, findings, capabilities and status, on the terms of the facts'
/// own Request.
Report assess(const Facts& facts, const TrialSource& trial);
/// The same from a saved record, with its trials. Touches nothing on this machine.
Report assess(const Record& record);

}  // namespace doctor::engine
