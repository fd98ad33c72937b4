#pragma once

#include <functional>
#include <string_view>

#include "formats/bytes.hpp"

namespace doctor::formats {

bool is_static_library(std::string_view bytes);
/// Visits the objects in an `ar` archive, without its indexes. Throws FormatError.
void each_archive_member(std::string_view bytes, const Peek& peek,
                         const std::function<void(std::string_view)>& visit);

}  // namespace doctor::formats
