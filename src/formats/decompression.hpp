#pragma once

#include <cstdint>

#include "formats/byte_stream.hpp"
#include "formats/file_kind.hpp"

namespace doctor::formats {

/// Enough for `xz -9` and `zstd --ultra -22`. A window is the only large thing that is in memory.
inline constexpr std::uint64_t largest_window = 128U << 20;

/// The data in gzip, bzip2, xz or zstd input, which must outlive the result. That throws
/// FormatError, after all that came before the damage.
///
/// This calls the four libraries itself: libarchive can't bound xz's window, does not check gzip's
/// sum, and undoes many layers of compression in one step that no limit would see.
NextPiece decompressed(FileKind kind, ByteStream& input);

}  // namespace doctor::formats
