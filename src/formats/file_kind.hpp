#pragma once

#include <string_view>

/// Tells what a file is by its first bytes.
namespace doctor::formats {

enum class FileKind { other, binary, script, gzip, bzip2, xz, zstd, tar, zip, ar, cpio, rpm };

/// So many bytes tell every kind. An ISO image's mark is the last.
inline constexpr std::size_t kind_is_told_by = 32774;

/// A static library is a `binary`, and any other file of ar's format is `ar`.
FileKind kind_of(std::string_view start);
/// Such as "a 7z archive", for a file that holds others and that the doctor can't open. Else empty.
std::string_view closed_kind_of(std::string_view start);
/// Whether a file of this name should be an archive, so that it is a fault if it is none.
bool is_named_as_archive(std::string_view name);
/// For a file of no known kind: whether it stands where GPU code was meant to be, as zeros or a
/// server's error page do under a library's name. A linker script has such a name by right.
bool is_failed_binary(std::string_view name, std::string_view start);
/// Whether the script holds an archive or a program as base64.
bool has_base64_payload(std::string_view script);

}  // namespace doctor::formats
