#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace doctor {

/// Gives the next piece of some input, which lasts until the next call. Empty at the end.
using NextPiece = std::function<std::string_view()>;

/// Hands the input to `take` as UTF-8, piece by piece. It may be UTF-8, UTF-16 or UTF-32, with or
/// without a byte order mark. Other code pages pass through: the words that matter are ASCII.
void decode_text(const NextPiece& next, const std::function<void(std::string_view)>& take);
/// The same for input that is in memory.
std::string decoded_text(std::string_view bytes);

}  // namespace doctor
