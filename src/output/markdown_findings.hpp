#pragma once

#include <string>
#include <vector>

#include "model/finding.hpp"
#include "output/markdown_text.hpp"

namespace doctor::output {

inline constexpr std::string_view no_room_for_details =
    "No room here for its evidence and fixes.\n\n";

/// One fold for each finding, of which the first are open while they fit on a screen. The titles
/// of the first few are always there; all else must fit in `room`.
std::string findings_as_markdown(const std::vector<Finding>& findings, Room& room);

}  // namespace doctor::output
