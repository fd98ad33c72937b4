#include "formats/binary.hpp"

#include "formats/archive.hpp"
#include "formats/coff.hpp"
#include "formats/elf.hpp"
#include "formats/pe.hpp"
#include "util/lists.hpp"

namespace doctor::formats {
namespace {

// A licence may stand before the first directive.
constexpr std::size_t ptx_header_room = 32U << 10;

std::string_view start_of_ptx(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return trim(bytes.substr(0, ptx_header_room));
}

std::string variant_after_number(std::string_view number) {
  const std::string_view rest = trim(number, "0123456789");
  if (!starts_with_any(rest, {"a", "f"})) return {};
  return {rest[0]};
}

std::optional<CodeTarget> ptx_target(std::string_view start) {
  std::optional<Version> isa;
  for (const auto whole_line : lines_of(start_of_ptx(start))) {
    const std::string_view line = trim(before(whole_line, "//"));
    if (line.starts_with(".version")) isa = Version::parse(after(line, ".version"));
    const auto sm = leading_int(after(line, "sm_"));
    if (isa && sm && line.starts_with(".target")) {
      return CodeTarget{true, *sm, variant_after_number(after(line, "sm_")), *isa};
    }
  }
  return std::nullopt;
}

// Seen in nvcc's output: CUDA 12.0 writes ABI version 7, and CUDA 13.0 version 8.
CodeTarget cubin_target(const Elf& elf, Bytes file) {
  constexpr std::uint64_t old_flag_arch_specific = 0x800;
  const std::uint64_t flags = file.u32(elf.kind().bits == 64 ? 48 : 36);
  if (file.u8(8) < 8) {
    CodeTarget target{.sm = static_cast<int>(flags & 0xFFU)};
    if ((flags & old_flag_arch_specific) != 0) target.variant = "a";
    return target;
  }
  // Only the note of ptxas's options tells the variants apart.
  const std::string_view note = elf.contents(".note.nv.tkinfo");
  return {.sm = static_cast<int>((flags >> 8) & 0xFFU),
          .variant = variant_after_number(after(note, "-arch sm_"))};
}

void tally_elf(const Elf& elf, const Peek& peek, CodeTally& tally) {
  // After a device link, the relocatable code is still there beside the code that runs.
  std::string_view fatbins = elf.contents(".nv_fatbin");
  if (fatbins.empty()) fatbins = elf.contents("__nv_relfatbin");
  tally_fatbins(fatbins, peek, tally);
}

// The bytes of a file's only fatbin, where that holds one small cubin, as nvcc's link step adds.
// Else empty.
std::string_view lone_small_fatbin(const Elf& elf, const GpuCode& code) {
  constexpr std::uint64_t largest_placeholder = 4096;
  if (code.size() != 1 || code[0].count != 1 || code[0].targets.size() != 1) return {};
  const std::string_view fatbin = elf.contents(".nv_fatbin");
  if (fatbin.size() >= largest_placeholder) return {};
  return fatbin;
}

// Only an uncompressed cubin shows its sections' names.
bool shows_no_kernel(std::string_view fatbin) {
  return contains(fatbin, "\177ELF") && contains(fatbin, ".shstrtab") && !contains(fatbin, ".text");
}

GpuCode code_among_data(const Elf& elf, const Peek& peek) {
  CodeTally tally;
  for (const std::string_view name : {".rodata", ".data", ".lrodata", ".ldata"}) {
    tally_scattered_fatbins(elf.contents(name), peek, tally);
  }
  return tally.code();
}

Binary read_elf(std::string_view bytes, const Peek& peek, CodeTally& tally) {
  const Elf elf(bytes, peek);
  const Bytes file(bytes, "ELF file");
  if (elf.kind().cpu == "cuda") {
    for (const ElfSection& section : elf.sections()) elf.contents(section);
    tally.add({cubin_target(elf, file)});
    return {"cubin"};
  }
  if (elf.sections().empty()) file.fail("has no section table, so its GPU code can't be found");
  tally_elf(elf, peek, tally);
  constexpr std::uint64_t type_object = 1;
  constexpr std::uint64_t type_program = 2;
  const std::uint64_t type = file.u16(16);
  Binary binary{
      .format = "shared library",
      .kind = elf.kind(),
      .needs = elf.linkage().needed,
      .loadable = type != type_object,
  };
  if (type == type_program || !elf.contents(".interp").empty()) binary.format = "program";
  if (type == type_object) binary.format = "object";
  if (elf.end() < bytes.size()) binary.appended_at = elf.end();
  // PyInstaller keeps a program's packed libraries there.
  if (const std::string_view packed = elf.contents("pydata"); !packed.empty()) {
    binary.appended_at = static_cast<std::uint64_t>(packed.data() - bytes.data());
  }
  if (const std::string_view lone = lone_small_fatbin(elf, tally.code()); !lone.empty()) {
    binary.code_is_placeholder = shows_no_kernel(lone);
    binary.self_loaded_code = code_among_data(elf, peek);
  }
  return binary;
}

Binary read_pe(std::string_view bytes, const Peek& peek, CodeTally& tally) {
  const Pe pe = parse_pe(bytes);
  // Section names are cut to eight characters.
  const auto* section =
      first_where(pe.sections, [](const PeSection& s) { return s.name == ".nv_fatb"; });
  if (section != nullptr) tally_fatbins(section->bytes, peek, tally);
  return {.format = pe.is_dll ? "Windows DLL" : "Windows program",
          .kind = pe.kind,
          .needs = pe.imports,
          .appended_at = pe.appended_at};
}

Binary read_static_library(std::string_view bytes, const Peek& peek, CodeTally& tally) {
  Binary library{"static library"};
  each_archive_member(bytes, peek, [&](std::string_view member) {
    const std::string start = peek(member.substr(0, 64));
    if (is_windows_object(start)) {
      return tally_fatbins(fatbins_of_windows_object(member, peek), peek, tally);
    }
    if (starts_with_fatbin(start)) tally_fatbins(member, peek, tally);
    if (!start.starts_with("\177ELF")) return;
    const Elf elf(member, peek);
    if (elf.kind().cpu == "cuda") return tally.add({cubin_target(elf, Bytes(start, "ELF file"))});
    library.kind = elf.kind();
    tally_elf(elf, peek, tally);
  });
  return library;
}

Binary read_any(std::string_view bytes, const Peek& peek, CodeTally& tally) {
  if (bytes.starts_with("\177ELF")) return read_elf(bytes, peek, tally);
  if (bytes.starts_with("MZ")) return read_pe(bytes, peek, tally);
  if (is_static_library(bytes)) return read_static_library(bytes, peek, tally);
  if (starts_with_fatbin(bytes)) {
    tally_fatbins(bytes, peek, tally);
    return {"fatbin"};
  }
  if (const auto target = ptx_target(bytes)) {
    tally.add({*target});
    return {"PTX"};
  }
  if (bytes.empty()) throw FormatError("it is empty");
  if (bytes.starts_with("#!")) {
    throw FormatError("it is a script; inspect the program or library that it starts");
  }
  if (bytes.starts_with("!<thin>")) {
    throw FormatError("it is a thin archive; inspect the objects that it names");
  }
  if (starts_with_any(bytes, {"\xCF\xFA\xED\xFE", "\xCA\xFE\xBA\xBE"})) {
    throw FormatError("it is a macOS binary, and CUDA ended there with 10.2");
  }
  throw FormatError("it is not a program, library, object, cubin, PTX file, fatbin or archive");
}

}  // namespace

bool looks_like_binary(std::string_view start) {
  if (start.starts_with("MZ")) return contains(start.substr(0, 1024), {"PE\0\0", 4});
  if (starts_with_any(start_of_ptx(start), {"//", "/*", ".version"})) {
    return contains(start, ".target") && ptx_target(start).has_value();
  }
  return start.starts_with("\177ELF") || is_static_library(start) || starts_with_fatbin(start);
}

Binary read_binary(std::string_view bytes, const Peek& peek) {
  CodeTally tally;
  Binary binary = read_any(bytes, peek, tally);
  binary.code = tally.code();
  return binary;
}

}  // namespace doctor::formats
