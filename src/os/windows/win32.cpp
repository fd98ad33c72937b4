#include "os/windows/win32.hpp"

#include <algorithm>
#include <array>
#include <boost/nowide/convert.hpp>
#include <cstdlib>

#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor::os {
namespace {

constexpr DWORD longest_path = 32768;

}  // namespace

std::wstring wide(std::string_view text) { return boost::nowide::widen(text.data(), text.size()); }
std::string narrow(std::wstring_view text) {
  return boost::nowide::narrow(text.data(), text.size());
}

std::wstring native_path(const std::string& path) {
  // A folder's path must leave room for a short file name.
  constexpr std::size_t longest_plain = MAX_PATH - 13;
  if (path.size() < longest_plain || path.starts_with(R"(\\?\)")) return wide(path);
  std::wstring full(longest_path, L'\0');
  full.resize(::GetFullPathNameW(wide(path).c_str(), longest_path, full.data(), nullptr));
  if (full.starts_with(LR"(\\)")) return LR"(\\?\UNC)" + full.substr(1);
  return LR"(\\?\)" + full;
}

std::string module_path(HMODULE module) {
  std::wstring path(longest_path, L'\0');
  path.resize(::GetModuleFileNameW(module, path.data(), longest_path));
  return narrow(path);
}

std::string error_text(DWORD error) {
  std::array<wchar_t, 512> text{};
  const DWORD length =
      ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, error,
                       0, text.data(), static_cast<DWORD>(text.size()), nullptr);
  return formatted("{} (error {})", trim(narrow({text.data(), length}), ". \r\n"), error);
}

Missing why_not(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_DIRECTORY: return {Reason::absent, error_text(error)};
    case ERROR_ACCESS_DENIED: return {Reason::denied, error_text(error)};
    default: return {Reason::failed, error_text(error)};
  }
}

Handle open_existing(const std::string& path, DWORD access) {
  return Handle(::CreateFileW(native_path(path).c_str(), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

void end_at_once(UINT code) {
  ::TerminateProcess(::GetCurrentProcess(), code);
  std::abort();
}

bool read_some(HANDLE handle, std::span<char> buffer, DWORD& count) {
  return ::ReadFile(handle, buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr) != 0;
}

bool write_all(HANDLE handle, std::string_view bytes) {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1U << 20));
    if (::WriteFile(handle, bytes.data(), size, &written, nullptr) == 0) return false;
  }
  return true;
}

}  // namespace doctor::os
