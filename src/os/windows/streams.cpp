#include "os/streams.hpp"

#include <io.h>

#include <memory>

#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/watchdog.hpp"
#include "os/windows/win32.hpp"
#include "util/path.hpp"

namespace doctor::os {
namespace {

HANDLE handle_of(Stream stream) {
  return ::GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle, &mode) != 0;
}

// A console gets UTF-16, so that its code page does not matter. Files and pipes get UTF-8.
bool write_text(HANDLE handle, std::string_view text) {
  if (!is_console(handle)) return write_all(handle, text);
  const std::wstring whole = wide(text);
  std::wstring_view rest = whole;
  for (DWORD written = 0; !rest.empty(); rest.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(rest.size());
    if (::WriteConsoleW(handle, rest.data(), size, &written, nullptr) == 0) return false;
  }
  return true;
}

bool is_device(const std::string& path) {
  const auto existing = real_files().info(path);
  return existing && existing->type == FileType::device;
}

}  // namespace

// Windows has no name for a redirected stream, and its shells lock the file.
bool is_standard_output(const std::string& path) {
  return is_one_of(lowercase(path), {"con", "conout$"}) && is_console(handle_of(Stream::output));
}

bool names_a_stream(const std::string&) { return false; }

bool takes_escape_codes(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) != 0 &&
         ::SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// The old console's fonts lack the marks.
bool output_takes_unicode() {
  const auto environment = Environment::of_this_process();
  const bool is_modern = environment.is_set("WT_SESSION") || environment.is_set("TERM_PROGRAM");
  return ::GetConsoleOutputCP() == CP_UTF8 || (is_modern && is_console(handle_of(Stream::output)));
}

bool input_is_terminal() { return is_console(::GetStdHandle(STD_INPUT_HANDLE)); }

void write_output(std::string_view text) {
  halt_if_ending();
  const Waiting waiting("standard output", Wait::stream);
  if (write_text(handle_of(Stream::output), text)) return;
  const std::string why = error_text();
  throw cannot_write("the report to standard output", why);
}

void write_errors(std::string_view text) {
  const Waiting waiting("standard error", Wait::stream);
  write_text(handle_of(Stream::errors), text);
}

void require_writable(const std::string& path) {
  const Waiting waiting(path);
  if (real_files().is_folder(path)) throw cannot_write(path, "it is a folder");
  const std::string tested = real_files().exists(path) ? path : path::parent(path);
  if (!is_device(path) && !open_existing(tested, FILE_WRITE_DATA)) {
    throw cannot_write(path, error_text());
  }
}

void replace_file(const std::string& path, std::string_view bytes, Durability durability) {
  halt_if_ending();
  const Waiting waiting(path);
  if (is_device(path)) {
    const Handle device = open_existing(path, GENERIC_WRITE);
    if (!device || !write_text(device.get(), bytes)) throw cannot_write(path, error_text());
    return;
  }
  const std::string target = real_files().real_path(path);
  const std::wstring draft = native_path(watched_path(path::parent(target), ".cuda-doctor-"));
  Handle file(::CreateFileW(draft.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                            FILE_ATTRIBUTE_NORMAL, nullptr));
  const auto require = [&](bool succeeded) {
    if (!succeeded) throw cannot_write(path, error_text());
  };
  require(file && write_all(file.get(), bytes));
  if (durability == Durability::on_disk) require(::FlushFileBuffers(file.get()) != 0);
  require(file.close());
  const std::wstring whole = native_path(target);
  // This keeps the old file's ACL and attributes. It fails where there is no old file.
  if (durability == Durability::on_disk &&
      ::ReplaceFileW(whole.c_str(), draft.c_str(), nullptr, 0, nullptr, nullptr) != 0) {
    return;
  }
  require(::MoveFileExW(draft.c_str(), whole.c_str(), MOVEFILE_REPLACE_EXISTING) != 0);
}

void remove_file(const std::string& path) { ::DeleteFileW(native_path(path).c_str()); }

void empty_file(const std::string& path) {
  ::SetEndOfFile(open_existing(path, GENERIC_WRITE).get());
}

ReadSome open_input(const std::string& path) {
  const auto in_use = begin_input(path);
  const Waiting opening(name_of_input(path));
  const auto file = std::make_shared<Handle>();
  HANDLE source = ::GetStdHandle(STD_INPUT_HANDLE);
  if (path != "-") {
    *file = open_existing(path, GENERIC_READ);
    if (!*file) throw cannot_read(path, error_text());
    source = file->get();
  }
  const Wait kind = ::GetFileType(source) == FILE_TYPE_DISK ? Wait::call : Wait::stream;
  return [file, source, path, kind, in_use](std::span<char> buffer) -> std::size_t {
    const Waiting waiting(name_of_input(path), kind);
    DWORD count = 0;
    if (read_some(source, buffer, count) || ::GetLastError() == ERROR_BROKEN_PIPE) return count;
    throw cannot_read(path, error_text());
  };
}

std::function<void(std::string_view)> claim_output() {
  ::SetDllDirectoryW(L"");
  // No debugger and no error report may hold up a worker that has crashed.
  ::SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* fault) -> LONG {
    end_at_once(fault->ExceptionRecord->ExceptionCode);
  });
  HANDLE protocol = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), handle_of(Stream::output), ::GetCurrentProcess(),
                    &protocol, 0, FALSE, DUPLICATE_SAME_ACCESS);
  ::_dup2(2, 1);
  ::SetStdHandle(STD_OUTPUT_HANDLE, handle_of(Stream::errors));
  return [protocol](std::string_view bytes) {
    if (!write_all(protocol, bytes)) end_worker();
  };
}

void end_worker() { end_at_once(0); }

}  // namespace doctor::os
