#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <memory>
#include <new>
#include <string>
#include <string_view>

/// What the two users of libarchive share.
namespace doctor::formats {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

inline ArchiveHandle new_archive() {
  ArchiveHandle handle(archive_read_new(), archive_read_free);
  if (!handle) throw std::bad_alloc();
  return handle;
}

// libarchive turns names into the locale's code, and drops those that the C locale can't spell.
inline int read_header_in_utf8(archive* handle, archive_entry** entry) {
#ifdef _WIN32
  return archive_read_next_header(handle, entry);
#else
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int status = archive_read_next_header(handle, entry);
  uselocale(before);
  return status;
#endif
}

inline std::string member_name(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  return name != nullptr && *name != '\0' ? name : "(no name)";
}

inline std::string damage_message(archive* handle, std::string_view what) {
  std::string message = std::string("the ").append(what).append(" is truncated or damaged");
  if (const char* detail = archive_error_string(handle)) {
    const std::string_view words = detail;
    message.append(" (").append(words.substr(0, words.find('\n'))).append(")");
  }
  return message;
}

}  // namespace doctor::formats
