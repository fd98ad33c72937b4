#include "formats/pe.hpp"

#include "formats/bytes.hpp"
#include "util/lists.hpp"

namespace doctor::formats {
namespace {

const char* pe_cpu_name(std::uint64_t machine) {
  switch (machine) {
    case 0x8664: return "x86_64";
    case 0x14c: return "x86";
    case 0xaa64: return "aarch64";
    default: return "unknown CPU";
  }
}

Bytes at_address(const Pe& pe, std::uint64_t address) {
  const auto* section = first_where(pe.sections, [&](const PeSection& s) {
    return address >= s.address && address - s.address < s.bytes.size();
  });
  if (section == nullptr) {
    throw FormatError("the PE file is damaged: its imports lie outside its sections");
  }
  return Bytes(section->bytes, "PE file").from(address - section->address);
}

}  // namespace

BinaryKind pe_kind(std::string_view start) {
  using namespace std::string_view_literals;
  const Bytes file(start, "PE file");
  if (!start.starts_with("MZ") || file.size() < 0x40 || file.u32(0x3c) + 26 > file.size()) {
    return {};
  }
  const Bytes header = file.from(file.u32(0x3c));
  if (!header.view().starts_with("PE\0\0"sv)) return {};
  return {header.u16(24) == 0x20b ? 64 : 32, pe_cpu_name(header.u16(4))};
}

Pe parse_pe(std::string_view bytes) {
  constexpr std::uint64_t section_entry_size = 40;
  constexpr std::uint64_t import_entry_size = 20;
  constexpr std::size_t most_sections = 96;
  constexpr std::size_t most_imports = 4096;
  const Bytes file(bytes, "PE file");
  const Bytes header = file.from(file.u32(0x3c));
  Pe pe{.kind = pe_kind(bytes), .is_dll = (header.u16(22) & 0x2000U) != 0};
  if (!pe.kind.known() || header.u16(6) > most_sections) {
    file.fail("is damaged: it has no valid header");
  }
  const Bytes optional = header.slice(24, header.u16(20));

  std::uint64_t end = 0;
  for (std::uint64_t index = 0; index < header.u16(6); ++index) {
    const Bytes entry =
        header.slice(24 + optional.size() + index * section_entry_size, section_entry_size);
    // The size in the file is rounded up; the size in memory is exact, unless it ends in zeros that
    // are not stored.
    pe.sections.push_back(
        {entry.c_string(0, 8), entry.u32(12),
         file.slice(entry.u32(20), std::min(entry.u32(8), entry.u32(16))).view()});
    end = std::max(end, entry.u32(20) + entry.u32(16));
  }
  const std::uint64_t directories = pe.kind.bits == 64 ? 112 : 96;
  const std::uint64_t signature =
      optional.u32(directories - 4) > 4 ? optional.u32(directories + 36) : 0;
  const bool has_symbols = header.u32(12) != 0;
  if (!has_symbols && end + signature < file.size()) pe.appended_at = end;
  if (optional.u32(directories - 4) < 2 || optional.u32(directories + 8) == 0) return pe;
  Bytes entry = at_address(pe, optional.u32(directories + 8));
  for (; entry.u32(12) != 0; entry = entry.from(import_entry_size)) {
    if (pe.imports.size() == most_imports) file.fail("is damaged: it has too many imports");
    pe.imports.emplace_back(at_address(pe, entry.u32(12)).c_string(0, 260));
  }
  return pe;
}

}  // namespace doctor::formats
