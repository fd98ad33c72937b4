#include "os/posix/front.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "os/lifetime.hpp"
#include "os/posix/janitor.hpp"
#include "os/posix/keeper.hpp"
#include "os/posix/spawn.hpp"

namespace doctor::os::front {
namespace {

constexpr char no_more_signals = 0;

int line_to_front = -1;
pid_t front_id = -1;
pid_t id_of_caller = -1;
std::thread* listener = nullptr;  // Never destroyed: it runs until the process ends.

// Also where the signal is blocked.
void take_default_action(int signal) {
  sigset_t only{};
  ::sigemptyset(&only);
  ::sigaddset(&only, signal);
  static_cast<void>(std::raise(signal));
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
  ::sigprocmask(SIG_BLOCK, &only, nullptr);
}

// A doctor that is stopped can't read a byte, so these go to it as signals too.
bool is_job_control(int signal) { return signal == SIGTSTP || signal == SIGCONT; }

/// What the caller gave to the process, for its next owner.
struct Inheritance {
  sigset_t mask{};
  struct sigaction on_child {};

  void restore() const {
    ::sigaction(SIGCHLD, &on_child, nullptr);
    ::sigprocmask(SIG_SETMASK, &mask, nullptr);
  }
};

struct Front {
  const Strings& words;
  Inheritance inheritance;
  Descriptor signals{-1};
  Descriptor line;
  pid_t doctor = -1;
  std::optional<Ending> announced;
  Deadline patience{Milliseconds(0)};

  [[noreturn]] void serve() {
    while (!announced || !patience.passed()) {
      std::array<pollfd, 2> watched{{{signals.get(), POLLIN, 0}, {line.get(), POLLIN, 0}}};
      const int wait_ms = announced ? static_cast<int>(patience.left().count()) : -1;
      ::poll(watched.data(), watched.size(), wait_ms);
      int status = 0;
      const bool has_changed = ::waitpid(doctor, &status, WNOHANG | WUNTRACED) == doctor;
      if (has_changed && !WIFSTOPPED(status)) end_like(status);
      if (has_changed && WSTOPSIG(status) == SIGTSTP) take_default_action(SIGTSTP);
      if (watched[0].revents != 0) pass_on_one_signal();
      // Signals come first, as the doctor may be asking whether there are more.
      if (watched[0].revents == 0 && watched[1].revents != 0) read_message();
    }
    ::kill(doctor, SIGKILL);
    end(*announced);
  }

  bool send_byte(char byte) const {
    return ::send(line.get(), &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
  }

  void pass_on_one_signal() const {
    const int signal = static_cast<int>(keeper::next_signal(signals).ssi_signo);
    if (signal == 0 || signal == SIGCHLD) return;
    if (!send_byte(static_cast<char>(signal)) || is_job_control(signal)) ::kill(doctor, signal);
  }

  // Anything but an `Ending` asks for the last signals.
  bool read_message() {
    Ending ending;
    const ssize_t size = ::recv(line.get(), &ending, sizeof ending, MSG_DONTWAIT);
    if (size == sizeof ending) {
      announced = ending;
      patience = Deadline(Milliseconds(ending.patience_ms));
    } else if (size > 0) {
      send_byte(no_more_signals);
    } else {
      line.close();
    }
    return size > 0;
  }

  [[noreturn]] void end_like(int status) {
    while (line) read_message();
    if (announced) end(*announced);
    end(WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{WEXITSTATUS(status)});
  }

  [[noreturn]] void end(const Ending& ending) const {
    if (ending.command_words > 0) become_command(ending.command_words);
    if (ending.signal == 0) ::_exit(ending.code);
    // Ours would replace the doctor's.
    const rlimit no_core_file{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_file);
    static_cast<void>(std::signal(ending.signal, SIG_DFL));
    take_default_action(ending.signal);
    // The first process of a container can't die of its own signal.
    ::_exit(128 + ending.signal);
  }

  [[noreturn]] void become_command(std::size_t count) const {
    Strings command(words.end() - static_cast<std::ptrdiff_t>(count), words.end());
    inheritance.restore();
    ::execvp(command.front().c_str(), pointers_to(command).data());
    const int error = errno;
    write_all(STDERR_FILENO, "cuda-doctor: " + command.front() + ": " + error_text(error) + "\n");
    ::_exit(error == ENOENT ? exit_not_found : exit_cannot_run);
  }
};

// A low number may be that of a closed standard stream.
Descriptor moved_up(int fd) {
  const Descriptor low(fd);
  return Descriptor(::fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

void pass_signals_to(void (*handle)(int signal)) {
  while (const auto signal = next_signal()) {
    if (is_job_control(*signal)) continue;
    struct sigaction action {};
    ::sigaction(*signal, nullptr, &action);
    // The kernel may give a signal to a thread that hangs, so the handler runs in this one.
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
      handle(*signal);
    } else {
      ::kill(::getpid(), *signal);
    }
  }
}

}  // namespace

void start(const Strings& words) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) return;
  Front front{.words = words, .line = moved_up(ends[0])};
  const Descriptor doctors_end = moved_up(ends[1]);
  sigset_t taken = keeper::passed_signals();
  ::sigaddset(&taken, SIGCHLD);
  front.signals = Descriptor(::signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!front.line || !doctors_end || !front.signals) return;

  const struct sigaction by_default {};
  ::sigaction(SIGCHLD, &by_default, &front.inheritance.on_child);
  ::sigprocmask(SIG_BLOCK, &taken, &front.inheritance.mask);
  front_id = ::getpid();
  id_of_caller = ::getppid();
  front.doctor = ::fork();
  if (front.doctor > 0) front.serve();
  if (front.doctor == 0) {
    line_to_front = ::fcntl(doctors_end.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    // A doctor that is stopped must learn of the front's death too.
    ::prctl(PR_SET_PDEATHSIG, SIGCONT);
    // `pkill cuda-doctor` shall find the front alone.
    ::prctl(PR_SET_NAME, "doctor-main");
  }
  front.inheritance.restore();
}

bool exists() { return line_to_front >= 0; }
pid_t own_id() { return front_id > 0 ? front_id : ::getpid(); }
pid_t caller_id() { return front_id > 0 ? id_of_caller : ::getppid(); }
int descriptor() { return line_to_front; }

void listen(void (*handle)(int signal)) {
  if (!exists()) return;
  if (listener == nullptr) listener = new std::thread;
  *listener = side_thread([handle] { pass_signals_to(handle); });
  if (listener->joinable()) return;
  // The front then sends real signals.
  ::shutdown(line_to_front, SHUT_RDWR);
  ::close(std::exchange(line_to_front, -1));
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void stop_listening() {
  if (!exists()) return;
  ask_for_last_signals();
  listener->join();
}

void ask_for_last_signals() { ::send(line_to_front, &no_more_signals, 1, MSG_NOSIGNAL); }

std::optional<int> next_signal() {
  char signal = no_more_signals;
  if (TEMP_FAILURE_RETRY(::recv(line_to_front, &signal, 1, 0)) <= 0) {
    // Only SIGKILL ends the front unasked, and it was meant for the doctor.
    janitor::finish_writing();
    close_callers_descriptors();
    ::kill(::getpid(), SIGKILL);
  }
  if (signal == no_more_signals) return std::nullopt;
  return signal;
}

void announce(const Ending& ending) {
  if (exists()) ::send(line_to_front, &ending, sizeof ending, MSG_NOSIGNAL);
}

void close_callers_descriptors() {
  // Shells use none above this. All of the doctor's own close on exec.
  constexpr int highest = 255;
  for (int fd = 0; fd <= highest; ++fd) {
    if (::fcntl(fd, F_GETFD) == 0) ::close(fd);
  }
}

}  // namespace doctor::os::front
