#pragma once

#include "engine/proof.hpp"

namespace doctor::engine {

/// From facts to a report's checks, findings, capabilities and status, on the terms of the facts'
/// own Request.
Report assess(const Facts& facts, const Sources& sources);
/// The same from a saved record, with its trials and searches. Touches nothing on this machine.
Report assess(const Record& record);

}  // namespace doctor::engine
