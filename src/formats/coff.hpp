#pragma once

#include <string_view>

#include "formats/bytes.hpp"

/// The objects in a Windows static library.
namespace doctor::formats {

bool is_windows_object(std::string_view start);
/// The section that holds its fatbins; empty where it has none. Throws FormatError.
std::string_view fatbins_of_windows_object(std::string_view bytes, const Peek& peek);

}  // namespace doctor::formats
