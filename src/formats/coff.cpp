#include "formats/coff.hpp"

#include "util/text.hpp"

namespace doctor::formats {
namespace {

// An object made with /bigobj or /GL starts so, and so does an import, whose version is 0.
constexpr std::string_view extended_object_mark("\0\0\xFF\xFF", 4);

}  // namespace

bool is_windows_object(std::string_view start) {
  if (start.starts_with(extended_object_mark)) return start.size() > 4 && start[4] != 0;
  return starts_with_any(start, {"\x64\x86", "\x4c\x01", "\x64\xAA"});
}

std::string_view fatbins_of_windows_object(std::string_view bytes, const Peek& peek) {
  constexpr std::uint64_t entry_size = 40;
  const Bytes file(bytes, "Windows object");
  const std::string start = peek(bytes.substr(0, 56));
  const Bytes header(start, "Windows object");
  const bool is_big = start.starts_with(extended_object_mark);
  if (is_big && header.u32(12) != 0xD1BAA1C7) {
    throw FormatError("it was compiled with /GL; inspect the DLL or program that is built from it");
  }
  const std::uint64_t count = is_big ? header.u32(44) : header.u16(2);
  const Bytes table = file.slice(is_big ? 56 : 20 + header.u16(16), count * entry_size);
  // Long names lie behind the symbols.
  const std::uint64_t names =
      is_big ? header.u32(48) + 20 * header.u32(52) : header.u32(8) + 18 * header.u32(12);

  std::string_view relocatable;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::string copy = peek(table.slice(index * entry_size, entry_size).view());
    const Bytes entry(copy, "Windows object");
    std::string name(entry.c_string(0, 8));
    if (name.starts_with('/')) {
      const auto offset = static_cast<std::uint32_t>(leading_int(name.substr(1)).value_or(0));
      name = peek(file.from(names + offset).view().substr(0, 8));
    }
    if (name == ".nv_fatb") return file.slice(entry.u32(20), entry.u32(16)).view();
    if (name == "__nv_rel") relocatable = file.slice(entry.u32(20), entry.u32(16)).view();
  }
  return relocatable;
}

}  // namespace doctor::formats
