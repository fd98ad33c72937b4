#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <array>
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

std::system_error no_process() {
  return {errno, std::generic_category(), "no process could be started"};
}

// Keeps one end in `own`, and returns the child's.
Descriptor open_pipe(Descriptor& own, bool child_reads) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw no_process();
  if (child_reads) std::swap(ends[0], ends[1]);
  own = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

class PosixProcess final : public PipedProcess<Descriptor> {
 public:
  explicit PosixProcess(const Command& command) {
    const std::array ends{open_pipe(input_, true), open_pipe(output_, false),
                          open_pipe(error_output_, false)};
    pid_ = spawn(command, {ends[0].get(), ends[1].get(), ends[2].get()});
    if (pid_ < 0) throw no_process();
    ::fcntl(input_.get(), F_SETFL, O_NONBLOCK);
  }

  std::optional<std::size_t> write(std::string_view bytes) override {
    const ssize_t written = ::write(input_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return std::nullopt;
    return static_cast<std::size_t>(std::max<ssize_t>(written, 0));
  }

  bool pump(Milliseconds wait) override {
    std::array<pollfd, 2> watched{{{output_.get(), POLLIN, 0}, {error_output_.get(), POLLIN, 0}}};
    if (::poll(watched.data(), watched.size(), static_cast<int>(wait.count())) <= 0) return false;
    if (watched[0].revents != 0) drain(output_, Stream::output);
    if (watched[1].revents != 0) drain(error_output_, Stream::errors);
    return true;
  }

  // Leaves the child unreaped, so that its id can't pass to another process before its group is
  // killed.
  std::optional<Exit> peek_exit() const override {
    siginfo_t info{};
    if (::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
      return Exit{.code = cannot_start};
    }
    if (info.si_pid == 0) return std::nullopt;
    if (info.si_code == CLD_EXITED) return Exit{.code = info.si_status};
    return Exit{.signal = info.si_status};
  }

  void kill_and_reap() override {
    ::kill(-pid_, SIGKILL);
    ::kill(pid_, SIGKILL);
    const Deadline patience(patience_after_kill);
    while (!peek_exit() && !patience.passed()) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    janitor::forget_group(pid_);
    ::waitpid(pid_, nullptr, WNOHANG);
    while (true) {
      const pid_t reaped = ::waitpid(-pid_, nullptr, WNOHANG);
      if (reaped < 0 || patience.passed()) return;
      if (reaped == 0) std::this_thread::sleep_for(Milliseconds(1));
    }
  }

 private:
  void drain(Descriptor& pipe, Stream stream) {
    std::array<char, 16384> buffer{};
    const ssize_t count = pipe.read(buffer);
    if (count > 0) {
      keep(stream, {buffer.data(), static_cast<std::size_t>(count)});
    } else {
      pipe.close();
    }
  }

  pid_t pid_ = -1;
};

}  // namespace

std::unique_ptr<RunningProcess> RunningProcess::start(const Command& command) {
  return std::make_unique<PosixProcess>(command);
}

bool Exit::crashed() const {
  return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL;
}

std::string Exit::str() const {
  if (timed_out) return "the deadline";
  if (signal != 0) return formatted("signal {} ({})", signal, ::strsignal(signal));
  return formatted("exit code {}", code);
}

}  // namespace doctor::os
