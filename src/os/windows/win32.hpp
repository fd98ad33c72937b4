#pragma once

#include <windows.h>

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "util/observed.hpp"

namespace doctor::os {

class Handle {
 public:
  explicit Handle(HANDLE handle = nullptr)
      : handle_(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}
  Handle(Handle&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Handle() { close(); }

  explicit operator bool() const { return handle_ != nullptr; }
  HANDLE get() const { return handle_; }
  bool close() { return handle_ == nullptr || ::CloseHandle(std::exchange(handle_, nullptr)) != 0; }

 private:
  HANDLE handle_;
};

/// The doctor's text is UTF-8 throughout, and Windows's is UTF-16.
std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);
/// For the file calls, which take a path of over 260 characters only in a special form.
std::wstring native_path(const std::string& path);
std::string module_path(HMODULE module);

std::string error_text(DWORD error = ::GetLastError());
Missing why_not(DWORD error = ::GetLastError());
/// Shares the file in every way, so that looking at it hinders no other program.
Handle open_existing(const std::string& path, DWORD access);
/// One read. False where it failed.
bool read_some(HANDLE handle, std::span<char> buffer, DWORD& count);
bool write_all(HANDLE handle, std::string_view bytes);
/// Without the exit handlers of any DLL.
[[noreturn]] void end_at_once(UINT code);

std::wstring command_line_of(const Strings& arguments);
/// So that their files can be removed.
void kill_all_children();

}  // namespace doctor::os
