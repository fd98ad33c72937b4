#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "logs/signatures/match_text.hpp"

/// Finds a CUDA error code in a line, by its message, its name or its number.
namespace doctor::logs::signatures {

/// Stands for a name of the form CUDA_ERROR_... that is newer than the tables.
inline constexpr int unlisted_error_name = -1;

std::optional<int> cuda_error_in(const MatchText& line);
/// Every line in which cuda_error_in can find a code has one of these phrases.
const std::string& cuda_error_phrases();

/// Whether the name has the form of the driver's functions: cuInit, but not cuDNN or cudaMalloc.
bool is_driver_call(std::string_view name);
/// The first driver or runtime function that the line names.
std::string_view cuda_call_in(const MatchText& line);

}  // namespace doctor::logs::signatures
