#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "os/posix/descriptor.hpp"
#include "os/posix/janitor.hpp"
#include "os/posix/spawn.hpp"
#include "os/running_process.hpp"
#include "util/format.hpp"

namespace doctor::os {
namespace {

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;

  Pipe() {
    std::array<int, 2> ends{-1, -1};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }
};

void drain(Descriptor& pipe, std::string& into, std::size_t limit) {
  std::array<char, 16384> buffer{};
  const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno != EINTR)) pipe.close();
  if (count > 0 && into.size() < limit) into.append(buffer.data(), static_cast<std::size_t>(count));
}

class PosixProcess final : public RunningProcess {
 public:
  explicit PosixProcess(const Command& command) {
    Pipe input;
    Pipe output;
    Pipe error_output;
    if (input.read_end && output.read_end && error_output.read_end)
      pid_ = spawn(command,
                   {input.read_end.get(), output.write_end.get(), error_output.write_end.get()});
    if (pid_ < 0)
      throw std::system_error(errno, std::generic_category(), "no process could be started");
    ::fcntl(input.write_end.get(), F_SETFL, O_NONBLOCK);
    input_ = std::move(input.write_end);
    output_ = std::move(output.read_end);
    error_output_ = std::move(error_output.read_end);
  }

  std::optional<std::size_t> write(std::string_view bytes) override {
    const ssize_t written = ::write(input_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return std::nullopt;
    return static_cast<std::size_t>(std::max<ssize_t>(written, 0));
  }

  void close_input() override { input_.close(); }
  void close_output() override { output_.close(); }
  bool output_open() const override { return static_cast<bool>(output_); }
  bool errors_open() const override { return static_cast<bool>(error_output_); }

  bool pump(Milliseconds wait) override {
    std::array<pollfd, 2> watched{{{output_.get(), POLLIN, 0}, {error_output_.get(), POLLIN, 0}}};
    if (::poll(watched.data(), watched.size(), static_cast<int>(wait.count())) <= 0) return false;
    if (watched[0].revents != 0) drain(output_, unread, 2 * longest_line);
    if (watched[1].revents != 0) drain(error_output_, errors, errors_limit);
    return true;
  }

  // Leaves the child unreaped, so that its id can't pass to another process before its group is
  // killed.
  std::optional<Exit> peek_exit() const override {
    siginfo_t info{};
    if (::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0)
      return Exit{.code = cannot_start};
    if (info.si_pid == 0) return std::nullopt;
    return info.si_code == CLD_EXITED ? Exit{.code = info.si_status}
                                      : Exit{.signal = info.si_status};
  }

  void kill_and_reap() override {
    ::kill(-pid_, SIGKILL);
    ::kill(pid_, SIGKILL);
    const Deadline patience(patience_after_kill);
    while (!peek_exit() && !patience.passed())
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    janitor::forget_group(pid_);
    ::waitpid(pid_, nullptr, WNOHANG);
    for (pid_t reaped = 0;
         (reaped = ::waitpid(-pid_, nullptr, WNOHANG)) >= 0 && !patience.passed();) {
      if (reaped == 0) std::this_thread::sleep_for(Milliseconds(1));
    }
  }

 private:
  pid_t pid_ = -1;
  Descriptor input_;
  Descriptor output_;
  Descriptor error_output_;
};

}  // namespace

std::unique_ptr<RunningProcess> RunningProcess::start(const Command& command) {
  return std::make_unique<PosixProcess>(command);
}

std::string Exit::str() const {
  if (timed_out) return "the deadline";
  return signal != 0 ? formatted("signal {} ({})", signal, ::strsignal(signal))
                     : formatted("exit code {}", code);
}

}  // namespace doctor::os
