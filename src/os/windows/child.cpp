#include <algorithm>
#include <array>
#include <mutex>
#include <system_error>

#include "os/running_process.hpp"
#include "os/windows/win32.hpp"
#include "util/format.hpp"

namespace doctor::os {
namespace {

// Keeps one end in `own`, and returns the child's.
Handle open_pipe(Handle& own, bool child_reads) {
  std::array<HANDLE, 2> ends{};
  if (::CreatePipe(&ends[0], &ends[1], nullptr, 1U << 20) == 0) {
    const auto error = static_cast<int>(::GetLastError());
    throw std::system_error(error, std::system_category(), "no pipe could be made");
  }
  if (child_reads) std::swap(ends[0], ends[1]);
  own = Handle(ends[0]);
  return Handle(ends[1]);
}

// As the C runtime reads it back: backslashes are special only before a quote.
std::string quoted_argument(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string::npos) {
    return argument;
  }
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\') + '"';
}

std::wstring environment_block(const Environment& environment) {
  std::wstring block;
  for (const auto& [name, value] : environment.variables) {
    block.append(wide(formatted("{}={}", name, value))) += L'\0';
  }
  return block + L'\0';
}

// Holds each child's own job.
HANDLE job_of_all_children() {
  static HANDLE job = ::CreateJobObjectW(nullptr, nullptr);
  return job;
}

class WindowsProcess final : public PipedProcess<Handle> {
 public:
  explicit WindowsProcess(const Command& command) : job_(::CreateJobObjectW(nullptr, nullptr)) {
    // The job ends with its last handle, so even a doctor that is killed leaves no process behind.
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    ::SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits,
                              sizeof limits);

    spawn(command,
          {open_pipe(input_, true), open_pipe(output_, false), open_pipe(error_output_, false)});
    DWORD mode = PIPE_NOWAIT;
    ::SetNamedPipeHandleState(input_.get(), &mode, nullptr, nullptr);
  }

  std::optional<std::size_t> write(std::string_view bytes) override {
    DWORD written = 0;
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 4096));
    if (::WriteFile(input_.get(), bytes.data(), size, &written, nullptr) == 0) return std::nullopt;
    return written;
  }

  bool pump(Milliseconds wait) override {
    for (const Deadline deadline(wait);; ::Sleep(1)) {
      const bool got_output = drain(output_, Stream::output);
      if (drain(error_output_, Stream::errors) || got_output) return true;
      if (deadline.passed()) return false;
    }
  }

  std::optional<Exit> peek_exit() const override {
    DWORD code = cannot_start;
    if (!process_) return Exit{.code = cannot_start};
    if (::WaitForSingleObject(process_.get(), 0) == WAIT_TIMEOUT) return std::nullopt;
    ::GetExitCodeProcess(process_.get(), &code);
    return Exit{.code = static_cast<int>(code)};
  }

  void kill_and_reap() override {
    if (!process_) return;
    ::TerminateJobObject(job_.get(), 1);
    ::TerminateProcess(process_.get(), 1);
    ::WaitForSingleObject(process_.get(), static_cast<DWORD>(patience_after_kill.count()));
  }

 private:
  // Whether anything happened. Anonymous pipes can't be waited on, so they are peeked into.
  bool drain(Handle& pipe, Stream stream) {
    if (!pipe) return false;
    std::array<char, 16384> buffer{};
    DWORD count = 0;
    const bool open = ::PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &count, nullptr) != 0;
    if (open && count == 0) return false;
    if (open && read_some(pipe.get(), buffer, count)) {
      keep(stream, {buffer.data(), count});
    } else {
      pipe.close();
    }
    return true;
  }

  // Suspended until it is in the job, so that nothing it starts can be outside.
  void spawn(const Command& command, std::array<Handle, 3> streams) {
    std::wstring line = command_line_of(command.arguments);
    std::wstring variables = environment_block(command.environment);
    const std::wstring folder = wide(command.folder);
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = streams[0].get();
    startup.hStdOutput = streams[1].get();
    startup.hStdError = streams[2].get();

    // One at a time, so that no child inherits another's pipes.
    static std::mutex starting;
    const std::scoped_lock lock(starting);
    for (const Handle& stream : streams) {
      ::SetHandleInformation(stream.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    }
    PROCESS_INFORMATION started{};
    // In a console of its own it neither gets the user's Ctrl-C nor changes the user's code page.
    constexpr DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | CREATE_NO_WINDOW;
    const std::wstring program = wide(command.arguments.front());
    const wchar_t* start_in = folder.empty() ? nullptr : folder.c_str();
    if (::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags,
                         variables.data(), start_in, &startup, &started) == 0) {
      errors = formatted("{}: {}\n", command.arguments.front(), error_text());
    } else {
      process_ = Handle(started.hProcess);
      ::AssignProcessToJobObject(job_of_all_children(), process_.get());
      ::AssignProcessToJobObject(job_.get(), process_.get());
      ::ResumeThread(Handle(started.hThread).get());
    }
    for (Handle& stream : streams) stream.close();
  }

  Handle job_;
  Handle process_;
};

}  // namespace

std::unique_ptr<RunningProcess> RunningProcess::start(const Command& command) {
  return std::make_unique<WindowsProcess>(command);
}

std::wstring command_line_of(const Strings& arguments) {
  Strings words;
  for (const std::string& argument : arguments) words.push_back(quoted_argument(argument));
  return wide(join(words, " "));
}

void kill_all_children() { ::TerminateJobObject(job_of_all_children(), 1); }

bool Exit::crashed() const { return static_cast<std::uint32_t>(code) >> 28 == 0xC; }

std::string Exit::str() const {
  if (timed_out) return "the deadline";
  const auto status = static_cast<std::uint32_t>(code);
  switch (status) {
    case 0xC0000005: return "exception 0xC0000005 (access violation)";
    case 0xC0000135: return "status 0xC0000135 (a DLL that it needs is missing)";
    case 0xC000007B:
      return "status 0xC000007B (a DLL that it needs is of the wrong bitness, or damaged)";
    default:
      if (crashed()) return formatted("exception 0x{:08X}", status);
      return formatted("exit code {}", code);
  }
}

}  // namespace doctor::os
