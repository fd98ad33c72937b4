#include "os/posix/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <ctime>
#include <list>

#include "os/files.hpp"
#include "os/posix/janitor.hpp"
#include "os/posix/relay.hpp"
#include "os/posix/spawn.hpp"

namespace doctor::os::keeper {
namespace {

// A CUDA context takes over 100 ms to make, so looks this close together can't miss one.
constexpr Milliseconds shortest_pause{25};
constexpr Milliseconds longest_safe_pause{150};
// Looking takes at most one part in so many of a CPU.
constexpr int pause_per_look = 30;
constexpr int first_high_descriptor = 10;

template <class Message>
void tell(const Descriptor& doctor, const Message& message) {
  write_all(doctor.get(), {reinterpret_cast<const char*>(&message), sizeof message});
}

bool share_a_destination(int first, int second) {
  struct stat a {};
  struct stat b {};
  const auto access = [](int fd) { return ::fcntl(fd, F_GETFL) & O_ACCMODE; };
  return ::fstat(first, &a) == 0 && ::fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino && (access(first) == O_RDONLY) == (access(second) == O_RDONLY);
}

// Such as a lock's, which must not outlast the command because the keeper does.
void close_inherited_descriptors() {
  for (const FolderEntry& entry : real_files().list("/proc/self/fd").value_or({})) {
    const int fd = leading_int(entry.name).value_or(-1);
    if (::fcntl(fd, F_GETFD) == 0) ::close(fd);
  }
}

// Shell scripts take these for their own, as in "exec 3>&1", and a log there would then go into
// their files. To write to one still fails, as if it were closed.
void hold_low_descriptors() {
  const int null =
      ::fcntl(::open("/dev/null", O_RDONLY | O_CLOEXEC), F_DUPFD_CLOEXEC, first_high_descriptor);
  for (int fd = STDERR_FILENO + 1; fd < first_high_descriptor; ++fd) {
    const bool is_inherited = ::fcntl(fd, F_GETFD) == 0;
    if (!is_inherited) ::dup2(null, fd);
  }
}

class Keeper {
 public:
  Keeper(const Job& job, const Descriptor& doctor) : job_(job), doctor_(doctor) {
    sigset_t wanted = passed_signals();
    ::sigaddset(&wanted, SIGCHLD);
    ::sigprocmask(SIG_BLOCK, &wanted, nullptr);
    signals_ = Descriptor(::signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK));
    relays_.emplace_back(STDOUT_FILENO);
    // One relay for both keeps their order.
    if (!share_a_destination(STDOUT_FILENO, STDERR_FILENO)) relays_.emplace_back(STDERR_FILENO);
  }

  void run() {
    const Started started = start_command();
    command_ = started.command;
    tell(doctor_, started);
    if (command_ < 0) return;
    for (Relay& relay : relays_) relay.start();
    watch_until_end();
    note_signals();
    if (doctor_is_stopped_ && doctor_lives_) ::kill(doctor_pid_, SIGCONT);
    const bool died_of_interrupt = WIFSIGNALED(*status_) && WTERMSIG(*status_) == SIGINT;
    tell(doctor_, Ended{*status_, died_of_interrupt && caller_was_interrupted_});
    report();
    close_inherited_descriptors();
    while (reap()) {
      pollfd watched{signals_.get(), POLLIN, 0};
      ::poll(&watched, 1, 1000);
      note_signals();
      job_.watcher.clean_up();
    }
  }

 private:
  [[noreturn]] void become_command(const Descriptor& to_keeper) const {
    for (const auto& [name, value] : job_.watcher.variables()) {
      ::setenv(name.c_str(), value.c_str(), 1);
    }
    const int errors = relays_.back().end_for_command();
    if (errors > STDERR_FILENO) ::dup2(errors, STDERR_FILENO);
    ::dup2(relays_.front().end_for_command(), STDOUT_FILENO);
    const Descriptor failure(::fcntl(to_keeper.get(), F_DUPFD_CLOEXEC, first_high_descriptor));
    if (job_.watcher.opens_file_in_command()) hold_low_descriptors();
    janitor::restore_inheritance();
    ::sigprocmask(SIG_SETMASK, &job_.first_mask, nullptr);
    Strings arguments = job_.arguments;
    ::execvp(arguments.front().c_str(), pointers_to(arguments).data());
    const int error = errno;
    tell(failure, error);
    ::_exit(error == ENOENT ? exit_not_found : exit_cannot_run);
  }

  Started start_command() const {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return {.error = errno};
    const Descriptor from_child(ends[0]);
    Descriptor failure(ends[1]);
    Started started{.command = ::fork()};
    if (started.command < 0) return {.error = errno};
    if (started.command == 0) become_command(failure);
    failure.close();
    from_child.read({reinterpret_cast<char*>(&started.error), sizeof started.error});
    return started;
  }

  /// Whether any descendant is left.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == command_ && !status_) status_ = status;
    }
    return ended == 0;
  }

  void note_signals() {
    for (auto info = next_signal(signals_); info.ssi_signo != 0; info = next_signal(signals_)) {
      got_itself_[static_cast<int>(info.ssi_signo)] = Clock::now();
      const bool reached_caller = info.ssi_code == SI_KERNEL || job_.caller_shares_group;
      caller_was_interrupted_ |= info.ssi_signo == SIGINT && reached_caller;
    }
  }

  void pass_on(int signal) {
    bool resized = false;
    for (const Relay& relay : relays_) resized |= signal == SIGWINCH && relay.copy_window_size();
    // A signal to the whole process group, such as Ctrl-C, comes to the keeper too. The command has
    // then got it already.
    ::poll(nullptr, 0, 2);
    note_signals();
    const auto own = got_itself_.extract(signal);
    const bool went_to_group = own && ms_since(own.mapped()) < 1000;
    if (resized || !went_to_group || ::getpgid(command_) != ::getpgrp()) ::kill(command_, signal);
  }

  void listen_to_doctor() {
    std::array<char, 1> signal{};
    if (doctor_.read(signal) > 0) return pass_on(signal[0]);
    // Only SIGKILL ends the doctor now, and it was meant for the command.
    ::kill(command_, SIGKILL);
    doctor_lives_ = false;
  }

  // A shell sees only the doctor, so that stops and goes on as the command does. It waits for a
  // second look, by which time the command's last output has been passed on.
  void follow_stop() {
    siginfo_t info{};
    ::waitid(P_PID, static_cast<id_t>(command_), &info, WSTOPPED | WNOHANG | WNOWAIT);
    const bool is_stopped = info.si_pid != 0;
    const bool stays_stopped = std::exchange(command_was_stopped_, is_stopped) && is_stopped;
    if (stays_stopped == doctor_is_stopped_ || !doctor_lives_) return;
    doctor_is_stopped_ = stays_stopped;
    ::kill(doctor_pid_, stays_stopped ? SIGSTOP : SIGCONT);
  }

  Milliseconds look() {
    follow_stop();
    const std::clock_t before = std::clock();
    job_.watcher.look();
    const Milliseconds pause((std::clock() - before) * pause_per_look * 1000 / CLOCKS_PER_SEC);
    // The first look meets every process of the machine for the first time.
    if (looks_++ == 0) return shortest_pause;
    looked_often_ = looked_often_ && pause <= longest_safe_pause;
    return std::max(pause, shortest_pause);
  }

  void watch_until_end() {
    Deadline next_look(shortest_pause);
    for (reap(); !status_; reap()) {
      if (next_look.passed()) next_look = Deadline(look());
      std::array<pollfd, 2> watched{
          {{signals_.get(), POLLIN, 0}, {doctor_lives_ ? doctor_.get() : -1, POLLIN, 0}}};
      ::poll(watched.data(), watched.size(), static_cast<int>(next_look.left().count()));
      note_signals();
      if (watched[1].revents != 0) listen_to_doctor();
    }
  }

  void report() {
    const std::string watched = job_.watcher.finish(looked_often_);
    job_.watcher.clean_up();
    Seen seen{.watched_bytes = watched.size()};
    std::string output;
    for (Relay& relay : relays_) {
      if (!output.empty() && !output.ends_with('\n')) output += '\n';
      const std::string last = relay.last_output();
      output += last;
      seen.line_is_open = !last.empty() && !last.ends_with('\n');
      seen.reader_left |= relay.reader_left();
    }
    seen.output_bytes = output.size();
    tell(doctor_, seen);
    write_all(doctor_.get(), output + watched);
  }

  const Job& job_;
  const Descriptor& doctor_;
  pid_t doctor_pid_ = job_.known_to_caller;
  bool doctor_lives_ = true;
  bool doctor_is_stopped_ = false;
  bool command_was_stopped_ = false;
  bool caller_was_interrupted_ = false;
  Descriptor signals_;
  std::map<int, Clock::time_point> got_itself_;
  std::list<Relay> relays_;
  pid_t command_ = -1;
  std::optional<int> status_;
  std::int64_t looks_ = 0;
  bool looked_often_ = true;
};

}  // namespace

sigset_t passed_signals() {
  sigset_t signals{};
  ::sigfillset(&signals);
  // These stop the doctor with the rest of its job, or are about its own doings.
  for (const int signal : {SIGTTIN, SIGTTOU, SIGCHLD, SIGPIPE}) {
    ::sigdelset(&signals, signal);
  }
  return signals;
}

signalfd_siginfo next_signal(const Descriptor& signals) {
  signalfd_siginfo info{};
  signals.read({reinterpret_cast<char*>(&info), sizeof info});
  return info;
}

void keep(const Job& job, const Descriptor& doctor) {
  janitor::leave();
  ::prctl(PR_SET_NAME, "doctor-keeper");
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  Keeper(job, doctor).run();
  job.watcher.clean_up();
  ::_exit(0);
}

}  // namespace doctor::os::keeper
