#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "util/binary_kind.hpp"
#include "util/text.hpp"

namespace doctor::formats {

struct PeSection {
  std::string_view name;
  std::uint64_t address = 0;
  std::string_view bytes;
};

/// A Windows program or DLL. The views are into the file's bytes.
struct Pe {
  BinaryKind kind;
  bool is_dll = false;
  std::vector<PeSection> sections;
  Strings imports;
  /// Where the data behind its sections starts, unless that is only symbols or a signature.
  std::uint64_t appended_at = 0;
};

/// From the first few kilobytes. Not known for a file of another kind.
BinaryKind pe_kind(std::string_view start);

/// Throws FormatError.
Pe parse_pe(std::string_view bytes);

}  // namespace doctor::formats
