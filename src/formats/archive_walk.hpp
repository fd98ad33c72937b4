#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/found_files.hpp"
#include "util/deadline.hpp"
#include "util/encoding.hpp"

/// Finds the binaries in a file and in all that is packed in it, in limited memory.
namespace doctor::formats {

/// Each archive and each compression is one level. A wheel in an image's layer is at 3.
inline constexpr int deepest_packing = 12;
/// A file may unpack to this many times its size. Real packages have a ratio of 2 to 10.
inline constexpr std::uint64_t most_unpacked_ratio = 200;
inline constexpr std::uint64_t always_unpacked_bytes = 64U << 20;
inline constexpr std::uint64_t most_unpacked_bytes = 256ULL << 30;
inline constexpr std::uint64_t largest_packed_binary = 8ULL << 30;

/// Bytes that can be read in any order.
struct WholeFile {
  std::string_view bytes;
  Peek peek = copy_of;
  std::shared_ptr<const void> owner;
};

struct WalkSettings {
  /// A binary without kernels is listed only if it needs such a library.
  LibraryTest matters;
  /// Keeps a large member outside of memory, for as long as the result lives. Throws FormatError.
  std::function<WholeFile(const NextPiece&)> store;
  Deadline deadline;
};

struct Walked {
  /// What the file is, such as "Debian package". Empty where it is no binary and holds none.
  std::string format;
  std::optional<Binary> binary;  ///< Where the file itself is one, even without kernels.
  std::vector<FoundFile> files;
  bool is_damaged = false;  ///< A part went unread by damage or a limit, not by its kind or time.
};

/// Throws nothing for bad input: all that it did not read is among the files, with the reason.
Walked walk_file(const std::string& path, const WholeFile& file, const WalkSettings& settings);

}  // namespace doctor::formats
