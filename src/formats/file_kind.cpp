#include "formats/file_kind.hpp"

#include <algorithm>
#include <array>

#include "formats/archive.hpp"
#include "formats/binary.hpp"
#include "formats/coff.hpp"
#include "util/text.hpp"

namespace doctor::formats {
namespace {

using namespace std::string_view_literals;

struct ClosedKind {
  std::size_t offset;
  std::string_view mark;
  std::string_view name;
};

constexpr auto closed_kinds = std::to_array<ClosedKind>({
    {0, "hsqs", "a squashfs image"},
    {0, "sqsh\0"sv, "a squashfs image"},
    {32, "SIF_MAGIC", "an Apptainer image"},
    {0, "7z\xBC\xAF\x27\x1C", "a 7z archive"},
    {0, "Rar!\x1A\x07", "a rar archive"},
    {0, "\x04\x22\x4D\x18", "compressed with lz4"},
    {0, "\x02\x21\x4C\x18", "compressed with lz4"},
    {0, "LZIP\1", "compressed with lzip"},
    {0, "\x89LZO\0"sv, "compressed with lzop"},
    {0, "\x5D\0\0\x80\0"sv, "compressed with lzma"},
    {0, "\x1F\x9D\x90", "compressed with compress"},
    {0, "LRZI\0"sv, "compressed with lrzip"},
    {0, "\xFF\6\0\0sNaPpY"sv, "compressed with Snappy"},
    {0, "MSCF\0\0\0\0"sv, "a Windows cabinet"},
    {0, "MSWIM\0"sv, "a Windows image"},
    {0, "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "a Windows installer or compound file"},
    {0, "xar!\0"sv, "a xar archive"},
    {0, "\x0D\0\0\0\0\0\0\0nix-archive"sv, "a Nix archive"},
    {0, "QFI\xFB", "a disk image"},
    {0, "KDMV", "a disk image"},
    {0, "vhdxfile", "a disk image"},
    {512, "EFI PART", "a disk image"},
    {1024, "\xE2\xE1\xF5\xE0", "an EROFS image"},
    {1080, "\x53\xEF\1\0"sv, "an ext file system"},
    {32769, "CD001", "an ISO image"},
    {0, "PK\7\x08", "a part of a split zip archive"},
    {0, "07070X", "a cpio archive of RPM's for files of over 4 GB"},
    {0, "version https://git-lfs.", "a pointer to a file in Git LFS"},
});

// The oldest tars have no mark, but every header has its sum.
bool starts_with_tar_header(std::string_view start) {
  if (start.size() >= 262 && start.substr(257, 5) == "ustar") {
    return contains(start.substr(0, 265), '\0');
  }
  if (start.size() < 512) return false;
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < 512; ++i) {
    sum += i >= 148 && i < 156 ? ' ' : static_cast<unsigned char>(start[i]);
  }
  return leading_number(start.substr(148, 8), 8) == sum;
}

// Its first member is an index or an object.
bool holds_objects(std::string_view ar) {
  constexpr std::size_t first_member = 68;
  return ar.size() < first_member || starts_with_any(ar.substr(8), {"/ ", "/SYM64/"}) ||
         ar.substr(first_member).starts_with("\177ELF") ||
         is_windows_object(ar.substr(first_member));
}

// pzstd starts with a frame that holds no data. lz4 has the same, and then fails as damaged.
bool starts_with_zstd(std::string_view start) {
  if (start.starts_with("\x28\xB5\x2F\xFD")) return true;
  return start.size() >= 8 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
}

// An image's marks for deleted files, and macOS's notes on files.
bool is_about_another_file(std::string_view name) { return starts_with_any(name, {".wh.", "._"}); }

// With the dot. "libx.so.1.2" has ".so".
std::string extension_before_version(std::string_view name) {
  name = name.substr(0, name.find_last_not_of(".0123456789") + 1);
  return lowercase(name.substr(std::min(name.rfind('.'), name.size())));
}

}  // namespace

FileKind kind_of(std::string_view start) {
  // A tar starts with a member's name, which may look like any mark.
  if (starts_with_tar_header(start)) {
    const bool is_wrapped = starts_with_any(start, {"PK\3\4", "!<arch>\n", "\x1F\x8B", "\177ELF",
                                                    "\3757zXZ", "\x28\xB5\x2F\xFD", "07070"});
    if (!is_wrapped) return FileKind::tar;
  }
  if (is_static_library(start)) return holds_objects(start) ? FileKind::binary : FileKind::ar;
  // No CUDA platform is big-endian.
  if (starts_with_any(start, {"\177ELF\1\2", "\177ELF\2\2"})) return FileKind::other;
  if (looks_like_binary(start)) return FileKind::binary;
  if (start.starts_with("\x1F\x8B\x08")) return FileKind::gzip;
  if (start.starts_with("\3757zXZ\0"sv)) return FileKind::xz;
  if (starts_with_zstd(start)) return FileKind::zstd;
  if (start.starts_with("BZh") && start.size() > 4 && start.substr(4).starts_with("1AY&SY")) {
    return FileKind::bzip2;
  }
  if (starts_with_any(start, {"PK\3\4", "PK\5\6"})) return FileKind::zip;
  if (start.starts_with("\xED\xAB\xEE\xDB")) return FileKind::rpm;
  if (starts_with_any(start, {"070701", "070702", "070707"}) && contains(start, '\0')) {
    return FileKind::cpio;
  }
  if (start.starts_with("#!") && closed_kind_of(start).empty()) return FileKind::script;
  return FileKind::other;
}

std::string_view closed_kind_of(std::string_view start) {
  for (const auto& [offset, mark, name] : closed_kinds) {
    if (start.size() > offset && start.substr(offset).starts_with(mark)) return name;
  }
  // lzma's header has no mark: the usual settings, a window's size, and an unknown length.
  if (start.size() > 13 && start[0] == 0x5D && start.substr(5, 8) == std::string(8, '\xFF')) {
    return "compressed with lzma";
  }
  return {};
}

bool is_named_as_archive(std::string_view name) {
  if (is_about_another_file(name)) return false;
  std::string lower = lowercase(name);
  for (const std::string_view encrypted : {".gpg", ".pgp", ".enc", ".age"}) {
    if (lower.ends_with(encrypted)) lower.resize(lower.size() - encrypted.size());
  }
  static const Strings ends = words_of(
      ".whl .conda .deb .rpm .zip .tar .tgz .tar.gz .tar.bz2 .tar.xz .tar.zst .tar.br .tar.lz4 "
      ".tar.lzma .7z .rar .appimage .squashfs .sqsh");
  return std::ranges::any_of(ends, [&](const std::string& end) { return lower.ends_with(end); });
}

bool is_failed_binary(std::string_view name, std::string_view start) {
  if (start.empty() || is_about_another_file(name)) return false;
  const std::string extension = extension_before_version(name);
  if (is_one_of(extension, {".cubin", ".fatbin", ".ptx"})) return true;
  return is_one_of(extension, {".so", ".dll", ".pyd", ".exe"}) &&
         (start.starts_with("\0\0\0\0"sv) || starts_with_any(trim(start), {"<", "{"}));
}

bool has_base64_payload(std::string_view script) {
  // How gzip, xz, bzip2, zstd, zip and ELF start there.
  return contains_any(script, {"\nH4sI", "\n/Td6WFo", "\nQlpo", "\nKLUv/", "\nUEsDB", "\nf0VMR"});
}

}  // namespace doctor::formats
