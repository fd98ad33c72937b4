#include "os/foreground.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "os/lifetime.hpp"
#include "os/watchdog.hpp"
#include "os/windows/win32.hpp"

namespace doctor::os {
namespace {

std::atomic<bool> asked_to_stop{false};
std::atomic<bool> command_has_ended{false};
std::atomic<DWORD> exit_code_of_command{0};

// The console tells the command too.
BOOL WINAPI on_event_beside_command(DWORD) {
  asked_to_stop = true;
  if (command_has_ended) exit_now(static_cast<int>(exit_code_of_command));
  return TRUE;
}

/// Lets the doctor see the end of what a command writes to one stream. A console stays the
/// command's own, and its text is read afterwards. Anything else is stood in for by a pipe.
class StreamWatch {
 public:
  explicit StreamWatch(HANDLE stream) : stream_(stream) {
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (::GetConsoleScreenBufferInfo(stream, &screen) != 0) {
      console_start_ = screen.dwCursorPosition.Y;
      return;
    }
    std::array<HANDLE, 2> ends{};
    if (::CreatePipe(&ends[0], &ends[1], nullptr, 64U << 10) == 0) return;
    source_ = Handle(ends[0]);
    command_end_ = Handle(ends[1]);
  }

  HANDLE end_for_command() const { return command_end_ ? command_end_.get() : stream_; }
  bool reader_left() const { return reader_left_; }

  /// Until the last writer has ended: nobody could pass its output on after the doctor's end.
  void pass_on() {
    command_end_.close();
    std::string buffer(64U << 10, '\0');
    DWORD count = 0;
    while (source_ && !reader_left_ && read_some(source_.get(), buffer, count)) {
      add_keeping_end(tail_, {buffer.data(), count}, kept_output_bytes);
      reader_left_ = !write_all(stream_, {buffer.data(), count});
    }
    source_.close();
  }

  std::string last_output() const { return console_start_ ? console_text(*console_start_) : tail_; }

 private:
  std::string console_text(int start) const {
    constexpr int most_rows = 150;
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (::GetConsoleScreenBufferInfo(stream_, &screen) == 0) return {};
    const int end = screen.dwCursorPosition.Y;
    // Once the screen is full it scrolls, and the command's first row is no longer known.
    if (end == screen.dwSize.Y - 1) start = 0;
    std::wstring text;
    for (int row = std::max(start, end - most_rows); row <= end; ++row) {
      std::wstring line(static_cast<std::size_t>(screen.dwSize.X), L' ');
      DWORD count = 0;
      ::ReadConsoleOutputCharacterW(stream_, line.data(), static_cast<DWORD>(line.size()),
                                    {0, static_cast<SHORT>(row)}, &count);
      const bool wraps = !line.ends_with(L' ');
      text += line.substr(0, line.find_last_not_of(L' ') + 1) + (wraps ? L"" : L"\n");
    }
    return narrow(text);
  }

  HANDLE stream_;
  std::optional<int> console_start_;
  Handle source_;
  Handle command_end_;
  std::string tail_;
  bool reader_left_ = false;
};

// None where it can't be started, and `error` then says why.
Handle start_command(const Strings& arguments, HANDLE output, HANDLE errors, DWORD& error) {
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  startup.dwFlags = STARTF_USESTDHANDLES;
  startup.hStdInput = ::GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = output;
  startup.hStdError = errors;
  const auto let_inherit = [&](DWORD flag) {
    for (HANDLE stream : {startup.hStdInput, output, errors}) {
      ::SetHandleInformation(stream, HANDLE_FLAG_INHERIT, flag);
    }
  };
  // The command gets none of what guard_lifetime set up for the doctor's own children.
  let_inherit(HANDLE_FLAG_INHERIT);
  ::SetDllDirectoryW(nullptr);
  std::wstring line = command_line_of(arguments);
  PROCESS_INFORMATION started{};
  ::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_DEFAULT_ERROR_MODE, nullptr,
                   nullptr, &startup, &started);
  error = ::GetLastError();
  ::SetDllDirectoryW(L"");
  let_inherit(0);
  Handle(started.hThread).close();
  return Handle(started.hProcess);
}

}  // namespace

// Only the output is watched here.
ForegroundEnd run_in_foreground(const Strings& arguments, Watcher&) {
  StreamWatch output(::GetStdHandle(STD_OUTPUT_HANDLE));
  StreamWatch errors(::GetStdHandle(STD_ERROR_HANDLE));
  ::SetConsoleCtrlHandler(on_event_beside_command, TRUE);
  DWORD error = 0;
  const Handle process =
      start_command(arguments, output.end_for_command(), errors.end_for_command(), error);
  if (!process) {
    const bool absent = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
    return {.exit = {.code = absent ? exit_not_found : exit_cannot_run},
            .start_error = error_text(error)};
  }
  pause_watchdog();
  std::thread other([&] { errors.pass_on(); });
  output.pass_on();
  other.join();
  ::WaitForSingleObject(process.get(), INFINITE);
  DWORD code = 0;
  ::GetExitCodeProcess(process.get(), &code);
  exit_code_of_command = code;
  command_has_ended = true;
  resume_watchdog(static_cast<int>(code));
  ForegroundEnd end{.exit = {.code = static_cast<int>(code)},
                    .interrupted = asked_to_stop || output.reader_left() || errors.reader_left(),
                    .output = output.last_output()};
  // Both may be one console.
  if (const std::string more = errors.last_output(); more != end.output) end.output += "\n" + more;
  return end;
}

std::optional<std::string> input_to_repeat() {
  if (::GetFileType(::GetStdHandle(STD_INPUT_HANDLE)) == FILE_TYPE_CHAR) return "";
  return std::nullopt;
}

}  // namespace doctor::os
