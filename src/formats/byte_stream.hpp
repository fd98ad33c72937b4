#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "util/encoding.hpp"

namespace doctor::formats {

/// Input that comes in pieces, and can be looked at before it is taken. A view lasts until the next
/// call.
class ByteStream {
 public:
  explicit ByteStream(NextPiece input) : input_(std::move(input)) {}
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  /// At least that many bytes, if there are so many. Where the input throws first, it gives what
  /// came before, and `take` throws when that is used up.
  std::string_view peek(std::size_t least);
  /// Throws now what the input has thrown.
  void check() const;
  /// Empty at the end.
  std::string_view take();
  /// Undoes the last `take` for that many of its last bytes.
  void give_back(std::size_t count);
  /// Drops all before the marker, and says whether there is one.
  bool skip_to(std::string_view marker);
  /// Says whether anything follows them.
  bool skip_zeros();

 private:
  std::string_view fetch();

  NextPiece input_;
  std::string joined_;
  std::string_view ready_;
  std::string_view after_ready_;
  std::string_view taken_;
  std::exception_ptr failure_;
  bool ended_ = false;
};

}  // namespace doctor::formats
