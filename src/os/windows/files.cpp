#include "os/files.hpp"

#include <algorithm>
#include <array>

#include "os/streams.hpp"
#include "os/watchdog.hpp"
#include "os/windows/win32.hpp"
#include "util/path.hpp"

namespace doctor::os {
namespace {

std::uint64_t joined(DWORD high, DWORD low) { return (std::uint64_t{high} << 32) | low; }

FileType type_of(DWORD attributes) {
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileType::folder : FileType::regular;
}

class WindowsFiles final : public Files {
 public:
  Observed<FileInfo> info(const std::string& path) const override {
    const Waiting waiting(path);
    if (starts_with_any(path, {R"(\\.\)", "//./"})) return FileInfo{FileType::device};
    const Handle file = open_existing(path, 0);
    if (!file) {
      const DWORD error = ::GetLastError();
      // The Store's programs, Python among them, are aliases that can be started but not opened.
      if (error == ERROR_CANT_ACCESS_FILE) return FileInfo{FileType::regular};
      return why_not(error);
    }
    BY_HANDLE_FILE_INFORMATION status{};
    if (::GetFileType(file.get()) != FILE_TYPE_DISK ||
        ::GetFileInformationByHandle(file.get(), &status) == 0) {
      return FileInfo{FileType::device};
    }
    return FileInfo{
        type_of(status.dwFileAttributes),
        joined(status.nFileSizeHigh, status.nFileSizeLow),
        {status.dwVolumeSerialNumber, joined(status.nFileIndexHigh, status.nFileIndexLow)}};
  }

  Observed<std::string> read(const std::string& path, std::size_t limit) const override {
    const Waiting waiting(path);
    if (const auto found = regular_file(path); !found) return found.why();
    const Handle file = open_existing(path, GENERIC_READ);
    if (!file) return why_not();
    std::string bytes;
    std::array<char, 16384> buffer{};
    while (bytes.size() < limit) {
      const std::size_t wanted = std::min(buffer.size(), limit - bytes.size());
      DWORD count = 0;
      if (!read_some(file.get(), {buffer.data(), wanted}, count)) return why_not();
      if (count == 0) break;
      bytes.append(buffer.data(), count);
    }
    return bytes;
  }

  Observed<MappedFile> map(const std::string& path) const override {
    const Waiting waiting(path);
    if (const auto found = regular_file(path); !found) return found.why();
    const Handle file = open_existing(path, GENERIC_READ);
    if (!file) return why_not();
    LARGE_INTEGER size{};
    if (::GetFileSizeEx(file.get(), &size) == 0 || size.QuadPart == 0) return MappedFile{};
    const Handle mapping(::CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
    if (!mapping) return why_not();
    void* address = ::MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0);
    if (address == nullptr) return why_not();
    return MappedFile{{static_cast<const char*>(address), static_cast<std::size_t>(size.QuadPart)},
                      [](std::string_view part) { return std::string(part); },
                      std::shared_ptr<void>(address, [in_use = begin_input(path)](void* start) {
                        ::UnmapViewOfFile(start);
                      })};
  }

  Observed<std::vector<FolderEntry>> list(const std::string& folder) const override {
    const Waiting waiting(folder);
    if (folder.empty()) return why_not(ERROR_PATH_NOT_FOUND);
    WIN32_FIND_DATAW entry{};
    HANDLE search = ::FindFirstFileW(native_path(path::join(folder, "*")).c_str(), &entry);
    if (search == INVALID_HANDLE_VALUE) return why_not();
    std::vector<FolderEntry> entries;
    do {
      const std::string name = narrow(entry.cFileName);
      if (name == "." || name == "..") continue;
      entries.push_back({name, type_of(entry.dwFileAttributes)});
      const bool reparsed = (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
      if (reparsed && IsReparseTagNameSurrogate(entry.dwReserved0) != 0) {
        entries.back().type = FileType::link;
      }
    } while (::FindNextFileW(search, &entry) != 0);
    ::FindClose(search);
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
  }

  Observed<std::string> link_target(const std::string&) const override {
    return Missing{Reason::not_applicable, "links are only followed here"};
  }

  std::string real_path(const std::string& path) const override {
    const Waiting waiting(path);
    const Handle file = open_existing(path, 0);
    if (!file) return path;
    std::wstring real(4096, L'\0');
    const DWORD length =
        ::GetFinalPathNameByHandleW(file.get(), real.data(), static_cast<DWORD>(real.size()), 0);
    if (length == 0 || length >= real.size()) return path;
    const std::string text = narrow({real.data(), length});
    if (text.starts_with(R"(\\?\UNC\)")) return "\\" + text.substr(7);
    return or_else(after(text, R"(\\?\)"), text);
  }

  Permission permission(const std::string& path, Access access) const override {
    const Waiting waiting(path);
    // Starting a program is the only test of that.
    if (access == Access::execute && exists(path)) return Permission::granted;
    if (access == Access::execute) return Permission::absent;
    if (open_existing(path, access == Access::read ? FILE_READ_DATA : FILE_WRITE_DATA)) {
      return Permission::granted;
    }
    switch (::GetLastError()) {
      case ERROR_ACCESS_DENIED: return Permission::denied;
      case ERROR_WRITE_PROTECT: return Permission::read_only;
      case ERROR_SHARING_VIOLATION: return Permission::granted;
      default: return Permission::absent;
    }
  }

  Observed<Volume> volume(const std::string& path) const override {
    const Waiting waiting(path);
    ULARGE_INTEGER available{};
    ULARGE_INTEGER total{};
    if (::GetDiskFreeSpaceExW(native_path(path).c_str(), &available, &total, nullptr) == 0) {
      return why_not();
    }
    return Volume{total.QuadPart, available.QuadPart};
  }
};

}  // namespace

const Files& real_files() {
  static const WindowsFiles files;
  return files;
}

}  // namespace doctor::os
