#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/bytes.hpp"

/// The record at the end of a zip. libarchive reads it only if it may keep every member's entry in
/// memory, so it gets the members as a stream, and these two functions fill the gap.
namespace doctor::formats {

/// The record lies within so many bytes of the end.
inline constexpr std::size_t zip_tail_size = 66000;

/// How many members the record counts. None where `tail` has no record.
std::optional<std::uint64_t> zip_member_count(std::string_view tail);
/// Where the first member starts, in a file that ends with a zip. None for any other file.
std::optional<std::uint64_t> start_of_zip(std::string_view file, const Peek& peek);

}  // namespace doctor::formats
