#include "os/posix/janitor.hpp"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <set>

#include "os/lifetime.hpp"
#include "os/posix/descriptor.hpp"
#include "os/posix/front.hpp"
#include "os/watchdog.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace doctor::os {
namespace {

constexpr char order_watch = '+';
constexpr char order_watch_gently = '~';
constexpr char order_forget = '-';
constexpr char order_remove = 'r';
constexpr char order_remove_all = 'a';

int janitor_socket = -1;
std::atomic<bool> ending_by_signal{false};
std::atomic<int> code_for_signals{-1};
std::atomic<bool> ends_by_interrupt{false};
std::atomic<int> writes_in_place{0};

// What the doctor itself inherited.
constexpr std::array changed_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD};
std::array<struct sigaction, changed_signals.size()> first_actions{};
std::array<bool, 3> stream_was_closed{};

void handle_signals(std::initializer_list<int> signals, void (*handler)(int)) {
  for (const int signal : signals) static_cast<void>(std::signal(signal, handler));
}

bool send_order(const char* bytes, std::size_t size) {
  return janitor_socket < 0 || ::send(janitor_socket, bytes, size, MSG_NOSIGNAL) >= 0;
}

bool send_group_order(char order, pid_t group) {
  std::array<char, 1 + sizeof group> message{order};
  std::memcpy(&message[1], &group, sizeof group);
  return send_order(message.data(), message.size());
}

void remove_tree(const std::string& root) {
  const auto remove_one = [](const char* path, const struct stat*, int, FTW*) {
    static_cast<void>(std::remove(path));
    return 0;
  };
  // A child that is still dying can add a file while the folder is emptied.
  for (int attempt = 0; attempt < 20 && ::access(root.c_str(), F_OK) == 0; ++attempt) {
    if (attempt > 0) ::poll(nullptr, 0, 10);
    ::nftw(root.c_str(), remove_one, 16, FTW_DEPTH | FTW_PHYS);
  }
}

void remove_files_starting(const std::string& prefix) {
  glob_t found{};
  if (::glob((prefix + "*").c_str(), GLOB_NOSORT, nullptr, &found) != 0) return;
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) ::unlink(path);
  ::globfree(&found);
}

void kill_after_a_while(std::set<pid_t> groups) {
  for (int waited_ms = 0; waited_ms < 5000 && !groups.empty(); waited_ms += 10) {
    ::poll(nullptr, 0, 10);
    std::erase_if(groups, [](pid_t group) { return ::kill(-group, 0) != 0; });
  }
  for (const pid_t group : groups) ::kill(-group, SIGKILL);
}

[[noreturn]] void run_janitor(int socket) {
  ::setsid();
  ::prctl(PR_SET_NAME, "doctor-janitor");
  handle_signals({SIGINT, SIGTERM, SIGHUP, SIGQUIT}, SIG_IGN);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(fd);
  std::set<pid_t> groups;
  std::set<pid_t> gentle_groups;
  Strings paths;
  Strings prefixes;
  std::array<char, PATH_MAX + 1> message{};
  while (true) {
    const ssize_t size = ::recv(socket, message.data(), message.size(), 0);
    if (size < 0 && errno == EINTR) continue;
    if (size <= 0) break;
    pid_t group = 0;
    std::memcpy(&group, &message[1], sizeof group);
    if (message[0] == order_watch) groups.insert(group);
    if (message[0] == order_watch_gently) gentle_groups.insert(group);
    if (message[0] == order_forget && groups.erase(group) == 0) gentle_groups.erase(group);
    const std::string_view path(&message[1], static_cast<std::size_t>(size - 1));
    if (message[0] == order_remove) paths.emplace_back(path);
    if (message[0] == order_remove_all) prefixes.emplace_back(path);
  }
  // A folder that does not answer may hold the janitor for good.
  front::close_callers_descriptors();
  for (const pid_t group : groups) ::kill(-group, SIGKILL);
  for (const pid_t group : gentle_groups) ::kill(-group, SIGTERM);
  for (const std::string& path : paths) remove_tree(path);
  for (const std::string& prefix : prefixes) remove_files_starting(prefix);
  kill_after_a_while(gentle_groups);
  ::_exit(0);
}

void start_janitor() {
  std::array<int, 2> sockets{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0) return;
  const pid_t pid = ::fork();
  if (pid == 0) {
    ::close(sockets[0]);
    run_janitor(sockets[1]);
  }
  ::close(sockets[1]);
  if (pid > 0) janitor_socket = sockets[0];
}

// Uses only calls that are safe in a signal handler.
void dismiss_janitor() {
  if (janitor_socket < 0) return;
  ::shutdown(janitor_socket, SHUT_WR);
  pollfd closed{janitor_socket, POLLIN, 0};
  // What holds a thread will hold the janitor too, and the deadline has then passed.
  const bool is_held = any_thread_waits();
  ::poll(&closed, 1, is_held ? 100 : 300);
  for (int waited_ms = 0; waited_ms < (is_held ? 20 : 100);) {
    const pid_t reaped = ::waitpid(-1, nullptr, WNOHANG);
    if (reaped < 0) break;
    if (reaped > 0) continue;
    ::poll(nullptr, 0, 1);
    ++waited_ms;
  }
}

// Safe in a signal handler too.
[[noreturn]] void end_doctor(front::Ending ending) {
  dismiss_janitor();
  ending.patience_ms = any_thread_waits() ? 50 : 500;
  front::announce(ending);
  front::close_callers_descriptors();
  if (ending.signal != 0) {
    handle_signals({ending.signal}, SIG_DFL);
    sigset_t none{};
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    static_cast<void>(std::raise(ending.signal));
  }
  ::_exit(ending.code);
}

void obey_signal(int signal) {
  if (signal == SIGINT && absorb_interrupt()) return;
  janitor::finish_writing();
  if (code_for_signals >= 0 && !ends_by_interrupt) end_doctor({.code = code_for_signals});
  end_doctor({.code = 128 + signal, .signal = signal});
}

extern "C" void end_by_signal(int signal) {
  // Ctrl-C comes through the front as well, and must count only once.
  if (signal != SIGINT || !front::exists()) obey_signal(signal);
}

front::Ending ending_with(int code) {
  return {.code = code, .signal = ends_by_interrupt ? SIGINT : 0};
}

sigset_t block_all_signals() {
  sigset_t all{};
  sigset_t before{};
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &before);
  return before;
}

}  // namespace

bool janitor::watch_group(pid_t group, bool asks_first) {
  return send_group_order(asks_first ? order_watch_gently : order_watch, group);
}
void janitor::forget_group(pid_t group) { send_group_order(order_forget, group); }

void janitor::leave() { ::close(std::exchange(janitor_socket, -1)); }

void janitor::restore_inheritance() {
  for (std::size_t i = 0; i < changed_signals.size(); ++i) {
    ::sigaction(changed_signals.at(i), &first_actions.at(i), nullptr);
  }
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream_was_closed.at(static_cast<std::size_t>(fd))) ::close(fd);
  }
}

void janitor::end_by_interrupt() { ends_by_interrupt = true; }

void janitor::end_signals_with(int code) {
  code_for_signals = code;
  sigset_t ending{};
  ::sigemptyset(&ending);
  ::sigaddset(&ending, SIGTSTP);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    if (std::signal(signal, end_by_signal) == SIG_IGN) handle_signals({signal}, SIG_IGN);
    ::sigaddset(&ending, signal);
  }
  ::sigprocmask(SIG_UNBLOCK, &ending, nullptr);
  front::listen(obey_signal);
}

janitor::Writing::Writing() : mask_(block_all_signals()) {
  ++writes_in_place;
  if (!ending_by_signal) return;
  --writes_in_place;
  halt_if_ending();
}

janitor::Writing::~Writing() {
  --writes_in_place;
  ::pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
}

void janitor::finish_writing() {
  ending_by_signal = true;
  for (int waited_ms = 0; waited_ms < 5000 && writes_in_place > 0; ++waited_ms) {
    ::poll(nullptr, 0, 1);
  }
}

std::thread side_thread(std::function<void()> work) {
  const sigset_t before = block_all_signals();
  std::thread thread;
  try {
    thread = std::thread(std::move(work));
  } catch (const std::system_error&) {
    thread = {};
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

void halt_if_ending() {
  while (ending_by_signal) ::pause();
}

bool started_with_closed_stream() { return has(stream_was_closed, true); }

void guard_lifetime(const Strings& words) {
  front::start(words);
  // A closed standard stream would hand its number to the next file that is opened.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) >= 0) continue;
    ::open("/dev/null", O_RDONLY);
    stream_was_closed.at(static_cast<std::size_t>(fd)) = true;
  }
  for (std::size_t i = 0; i < changed_signals.size(); ++i) {
    ::sigaction(changed_signals.at(i), nullptr, &first_actions.at(i));
  }
  // One arena for each thread would reserve gigabytes, and the doctor must work under `ulimit -v`.
  ::mallopt(M_ARENA_MAX, 1);
  handle_signals({SIGPIPE, SIGXFSZ}, SIG_IGN);
  handle_signals({SIGCHLD}, SIG_DFL);
  // A killed compiler's children come to the doctor, which reaps them; a container's init may not.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);

  start_janitor();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, end_by_signal) == SIG_IGN) handle_signals({signal}, SIG_IGN);
  }
  front::listen(obey_signal);
}

Observed<std::string> make_scratch_folder(const std::string& parent) {
  const Waiting waiting(parent);
  std::string folder = watched_path(parent, "cuda-doctor-");
  if (::mkdir(folder.c_str(), 0700) != 0) return Missing{Reason::failed, error_text()};
  return folder;
}

void remove_scratch_folder(const std::string& folder) {
  const Waiting waiting(folder);
  remove_tree(folder);
}

void remove_at_exit(const std::string& path) {
  const std::string message = order_remove + path;
  if (message.size() <= PATH_MAX) send_order(message.data(), message.size());
}

void remove_all_at_exit(const std::string& prefix) {
  const std::string message = order_remove_all + prefix;
  send_order(message.data(), message.size());
}

void exit_now(int code) {
  halt_if_ending();
  // Whoever reads the report need not wait for the cleaning.
  ::close(STDOUT_FILENO);
  ::close(STDERR_FILENO);
  end_doctor(ending_with(code));
}

void end_early(int code, const Strings& command, const std::function<void()>& last_words) {
  front::Ending ending = ending_with(code);
  ending.command_words = command.size();
  ending.patience_ms = 300;
  front::announce(ending);
  last_words();
  front::close_callers_descriptors();
  end_doctor(ending);
}

}  // namespace doctor::os
