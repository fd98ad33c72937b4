#pragma once

#include <string_view>
#include <vector>

#include "logs/groups.hpp"
#include "util/encoding.hpp"

namespace doctor::logs {

/// Runs every signature over a log, in limited memory. Throws InputError where the input is empty,
/// or is an archive, a picture or a program.
std::vector<MatchGroup> read_log(const NextPiece& next);
std::vector<MatchGroup> match_groups_in(std::string_view text);

}  // namespace doctor::logs
