#pragma once

#include "util/json.hpp"

/// A long ticket says each thing once. Nothing is lost by that.
namespace doctor::output {

/// The most that the repeats of one report may unfold to.
inline constexpr std::size_t most_repeated_bytes = 16U << 20;

/// A finding holds only what differs from the earlier one that its `like` numbers. Equal findings
/// in a row are one, with their count in `times`.
Json findings_without_repeats(const Json& findings);
/// A trial's fact that has the value of the report's own fact is marked `same`.
Json trials_without_repeats(const Json& facts);
/// Undoes both. Throws InputError.
void unfold_repeats(Json& report);

}  // namespace doctor::output
