#include "os/foreground.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <cstring>

#include "os/files.hpp"
#include "os/posix/front.hpp"
#include "os/posix/janitor.hpp"
#include "os/posix/keeper.hpp"
#include "os/watchdog.hpp"

namespace doctor::os {
namespace {

bool asks_to_stop(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

/// The doctor's side: it passes signals to the keeper while it waits for its messages.
class KeeperLine {
 public:
  KeeperLine(Descriptor socket, const sigset_t& blocked)
      : socket_(std::move(socket)),
        signals_(::signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK)) {}

  bool was_asked_to_stop() const { return asked_to_stop_; }
  void command_has_ended() { command_runs_ = false; }

  /// None where the keeper is gone.
  std::optional<std::string> text(std::size_t size) {
    std::string bytes(size, '\0');
    for (std::span<char> rest(bytes); !rest.empty();) {
      if (!wait_for_keeper()) return std::nullopt;
      const ssize_t count = socket_.read(rest);
      if (count <= 0) return std::nullopt;
      rest = rest.subspan(static_cast<std::size_t>(count));
    }
    return bytes;
  }

  template <class Message>
  std::optional<Message> message() {
    const auto bytes = text(sizeof(Message));
    if (!bytes) return std::nullopt;
    Message message;
    std::memcpy(&message, bytes->data(), sizeof message);
    return message;
  }

  void take_last_signals() {
    take_own_signals();
    if (!front::exists()) return;
    front::ask_for_last_signals();
    while (const auto signal = front::next_signal()) pass_on(*signal);
  }

 private:
  void pass_on(int signal) {
    asked_to_stop_ |= asks_to_stop(signal);
    if (command_runs_) write_all(socket_.get(), std::string(1, static_cast<char>(signal)));
  }

  // One that went to the whole process group comes through the front too.
  void take_own_signals() {
    while (const int signal = static_cast<int>(keeper::next_signal(signals_).ssi_signo)) {
      if (!front::exists()) pass_on(signal);
    }
  }

  bool wait_for_keeper() {
    while (true) {
      std::array<pollfd, 3> watched{{{socket_.get(), POLLIN, 0},
                                     {signals_.get(), POLLIN, 0},
                                     {front::descriptor(), POLLIN, 0}}};
      // A reader that has stalled must not hold a doctor that was told to stop.
      const int patience_ms = asked_to_stop_ && !command_runs_ ? 500 : -1;
      if (::poll(watched.data(), watched.size(), patience_ms) == 0) return false;
      take_own_signals();
      if (watched[2].revents != 0) pass_on(front::next_signal().value_or(0));
      if (watched[0].revents != 0) return true;
    }
  }

  Descriptor socket_;
  Descriptor signals_;
  bool command_runs_ = true;
  bool asked_to_stop_ = false;
};

ForegroundEnd not_started(int error) {
  return {.exit = {.code = error == ENOENT ? exit_not_found : exit_cannot_run},
          .start_error = error_text(error)};
}

ForegroundEnd follow(KeeperLine& line, pid_t keeper) {
  const auto started = line.message<keeper::Started>().value_or(keeper::Started{.error = EAGAIN});
  if (started.error != 0) return not_started(started.error);
  const auto ended = line.message<keeper::Ended>();
  int status = ended.value_or(keeper::Ended{}).wait_status;
  if (!ended) {
    // The keeper was killed, which makes the command the doctor's own child.
    ::waitpid(keeper, nullptr, 0);
    ::waitpid(started.command, &status, 0);
  }
  line.command_has_ended();
  ForegroundEnd end{.exit = {.code = WEXITSTATUS(status)}};
  if (WIFSIGNALED(status)) end.exit = {.signal = WTERMSIG(status)};
  if (ended && ended->by_ctrl_c) janitor::end_by_interrupt();
  const auto seen = line.message<keeper::Seen>().value_or(keeper::Seen{});
  end.output = line.text(seen.output_bytes).value_or("");
  end.line_is_open = seen.line_is_open;
  end.watched = line.text(seen.watched_bytes).value_or("");
  end.interrupted = seen.reader_left || asks_to_stop(end.exit.signal) || end.exit.signal == SIGPIPE;
  return end;
}

ForegroundEnd go_on_after(ForegroundEnd end) {
  janitor::end_signals_with(end.exit_code());
  resume_watchdog(end.exit_code());
  return end;
}

}  // namespace

ForegroundEnd run_in_foreground(const Strings& arguments, Watcher& watcher) {
  const bool caller_shares_group = ::getpgid(front::caller_id()) == ::getpgrp();
  keeper::Job job{arguments, watcher, front::own_id(), caller_shares_group, {}};
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return not_started(errno);
  }
  Descriptor own_end(ends[0]);
  Descriptor keepers_end(ends[1]);
  const sigset_t passed = keeper::passed_signals();
  ::sigprocmask(SIG_BLOCK, &passed, &job.first_mask);
  front::stop_listening();
  pause_watchdog();
  const pid_t keeper = ::fork();
  if (keeper < 0) return go_on_after(not_started(errno));
  if (keeper == 0) {
    own_end.close();
    keeper::keep(job, keepers_end);
  }
  keepers_end.close();
  KeeperLine line(std::move(own_end), passed);
  ForegroundEnd end = follow(line, keeper);
  line.take_last_signals();
  end.interrupted |= line.was_asked_to_stop();
  return go_on_after(std::move(end));
}

std::optional<std::string> input_to_repeat() {
  constexpr std::size_t limit = 64U << 20;
  struct stat info {};
  if (::fstat(STDIN_FILENO, &info) != 0 || S_ISCHR(info.st_mode)) return "";
  if (!S_ISREG(info.st_mode) || static_cast<std::size_t>(info.st_size) > limit) return std::nullopt;
  return real_files().text("/proc/self/fd/0", limit);
}

}  // namespace doctor::os
