#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "util/error.hpp"

namespace doctor {

/// Bytes that do not follow their format. The message completes "can't read FILE: ".
class FormatError : public InputError {
 public:
  using InputError::InputError;
};

/// Gives a copy of a few of the file's bytes. For a mapped file, a read that does not bring their
/// pages into memory.
using Peek = std::function<std::string(std::string_view)>;
/// The Peek for bytes that are in memory.
inline std::string copy_of(std::string_view part) { return std::string(part); }

/// Little-endian reads that throw FormatError rather than run past the end.
class Bytes {
 public:
  Bytes(std::string_view data, const char* format) : data_(data), format_(format) {}

  std::string_view view() const { return data_; }
  std::uint64_t size() const { return data_.size(); }

  Bytes slice(std::uint64_t offset, std::uint64_t length) const {
    if (offset > size() || length > size() - offset) {
      fail("is truncated or damaged: a part lies past its end");
    }
    return {data_.substr(offset, length), format_};
  }
  Bytes from(std::uint64_t offset) const { return slice(offset, size() - offset); }

  std::uint64_t number(std::uint64_t offset, std::uint64_t width) const {
    const std::string_view field = slice(offset, width).view();
    std::uint64_t value = 0;
    for (std::size_t i = field.size(); i-- > 0;) {
      value = (value << 8) | static_cast<unsigned char>(field[i]);
    }
    return value;
  }
  std::uint64_t u8(std::uint64_t offset) const { return number(offset, 1); }
  std::uint64_t u16(std::uint64_t offset) const { return number(offset, 2); }
  std::uint64_t u32(std::uint64_t offset) const { return number(offset, 4); }
  std::uint64_t u64(std::uint64_t offset) const { return number(offset, 8); }

  /// Bounded, so that many references into one endless string can't take quadratic time.
  std::string_view c_string(std::uint64_t offset, std::size_t limit = 4096) const {
    const std::string_view rest = from(offset).view().substr(0, limit);
    return rest.substr(0, rest.find('\0'));
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw FormatError(std::string("the ").append(format_).append(" ").append(what));
  }

 private:
  std::string_view data_;
  const char* format_;
};

}  // namespace doctor
