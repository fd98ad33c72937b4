#pragma once

#include <optional>
#include <string>

#include "model/fleet.hpp"

namespace doctor::fleet {

/// Reads a node's report, overwriting its text. None for a report of another kind. Throws
/// InputError.
std::optional<NodeDigest> digest_report(std::string& json);

}  // namespace doctor::fleet
