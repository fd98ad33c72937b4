#include "formats/zip.hpp"

#include <algorithm>

namespace doctor::formats {
namespace {

struct ZipEnd {
  std::uint64_t members = 0;
  std::uint64_t list_size = 0;
  std::uint64_t list_offset = 0;
  std::uint64_t from_end = 0;  ///< How far the list of members ends before the file does.
};

// The offsets are those of PKWARE's APPNOTE, 4.3.14 to 4.3.16.
std::optional<ZipEnd> zip_end_in(std::string_view tail) {
  constexpr std::size_t record_size = 22;
  constexpr std::size_t zip64_size = 56 + 20;
  if (tail.size() < record_size) return std::nullopt;
  const std::size_t at = tail.rfind("PK\5\6", tail.size() - record_size);
  if (at == std::string_view::npos) return std::nullopt;
  if (at >= zip64_size && tail.substr(at - zip64_size).starts_with("PK\6\6")) {
    const Bytes record(tail.substr(at - zip64_size), "zip archive");
    return ZipEnd{record.u64(32), record.u64(40), record.u64(48), record.size()};
  }
  const Bytes record(tail.substr(at), "zip archive");
  return ZipEnd{record.u16(10), record.u32(12), record.u32(16), record.size()};
}

}  // namespace

std::optional<std::uint64_t> zip_member_count(std::string_view tail) {
  const auto end = zip_end_in(tail);
  if (!end) return std::nullopt;
  return end->members;
}

std::optional<std::uint64_t> start_of_zip(std::string_view file, const Peek& peek) {
  constexpr std::size_t entry_size = 46;
  const auto end =
      zip_end_in(peek(file.substr(file.size() - std::min(file.size(), zip_tail_size))));
  if (!end || end->list_size < entry_size || end->list_size > file.size() - end->from_end) {
    return std::nullopt;
  }
  const std::uint64_t list = file.size() - end->from_end - end->list_size;
  const std::string first = peek(file.substr(list, entry_size));
  if (!first.starts_with("PK\1\2") || end->list_offset > list) return std::nullopt;
  // Some programs count offsets from the start of the file, and some from that of the zip.
  const std::uint64_t start = list - end->list_offset + Bytes(first, "zip archive").u32(42);
  if (start >= list || peek(file.substr(start, 4)) != "PK\3\4") return std::nullopt;
  return start;
}

}  // namespace doctor::formats
