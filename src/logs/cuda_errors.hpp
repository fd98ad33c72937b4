#pragma once

#include <optional>
#include <string_view>

#include "knowledge/causes/files.hpp"
#include "knowledge/causes/phrase.hpp"

/// Finds a CUDA error code in a line, by its message, its name or its number.
namespace doctor::logs {

/// Stands for a name of the form CUDA_ERROR_... that is newer than the tables.
inline constexpr int unlisted_error_name = -1;

const knowledge::causes::CudaErrorWords& cuda_error_words();
std::optional<int> cuda_error_in(const knowledge::causes::MatchText& line);

/// Whether the name has the form of the driver's functions: cuInit, but not cuDNN or cudaMalloc.
bool is_driver_call(std::string_view name);
/// The first driver or runtime function that the line names.
std::string_view cuda_call_in(std::string_view line);

}  // namespace doctor::logs
