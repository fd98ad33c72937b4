#pragma once

#include <string_view>

#include "model/facts/trial.hpp"
#include "util/deadline.hpp"

namespace doctor::engine {

/// Stands for a variable's value, or for parts of it, that no check needed.
inline constexpr std::string_view not_needed_mark = "[left-out]";

/// The record without the values of variables, the lines of output and the trials that make no
/// difference to any check or finding. That is found by judging it again without them.
/// What is not decided at the deadline is left out too.
Record needed_part_of(const Record& record, const Deadline& deadline);

}  // namespace doctor::engine
