#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "formats/byte_stream.hpp"
#include "formats/file_kind.hpp"

namespace doctor::formats {

struct Member {
  std::string name;  ///< Without "./" or "/" in front.
  bool is_folder = false;
  bool has_data = false;
  std::string same_as;    ///< For a hard link: the member's other name.
  std::string points_to;  ///< For a symbolic link.
  NextPiece bytes;        ///< Throws FormatError.
};

struct MemberVisitor {
  /// It need not read the member, and must catch what `bytes` throws.
  std::function<void(const Member&)> visit;
  /// For a member whose damage shows only after its visit.
  std::function<void(const std::string& name, const std::string& why)> damaged;
  /// Is told of the bytes that unpacking makes, which a bomb has many of. May throw FormatError.
  std::function<void(std::uint64_t)> grew;
};

/// Streams a tar, zip, ar or cpio archive through libarchive. An RPM's one member is its payload.
/// It leaves in `input` what follows the archive. Throws FormatError where members may be missing.
/// Returns false for a tar that lacks the mark at its end.
bool each_member(FileKind kind, ByteStream& input, const MemberVisitor& visitor);

}  // namespace doctor::formats
