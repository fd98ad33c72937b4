#include "os/posix/relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "os/foreground.hpp"

namespace doctor::os {
namespace {

constexpr std::size_t relay_buffer_bytes = 64U << 10;
constexpr std::size_t largest_pipe_bytes = 1U << 20;

Descriptor duplicate(int fd) { return Descriptor(::fcntl(fd, F_DUPFD_CLOEXEC, 3)); }

bool is_ready(int fd, short events) {
  pollfd watched{fd, events, 0};
  return ::poll(&watched, 1, 0) > 0;
}

bool is_null_device(const struct stat& info) {
  struct stat null {};
  return S_ISCHR(info.st_mode) && ::stat("/dev/null", &null) == 0 && null.st_rdev == info.st_rdev;
}

bool same_mode(const termios& a, const termios& b) {
  return a.c_iflag == b.c_iflag && a.c_oflag == b.c_oflag && a.c_lflag == b.c_lflag &&
         std::ranges::equal(a.c_cc, b.c_cc);
}

// The reader may have made the stream non-blocking.
bool write_patiently(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
      continue;
    }
    if (errno != EAGAIN && errno != EINTR) return false;
    pollfd room{fd, POLLOUT, 0};
    ::poll(&room, 1, -1);
  }
  return true;
}

}  // namespace

Relay::Relay(int stream) : stream_(stream) {
  struct stat info {};
  const int flags = ::fcntl(stream, F_GETFL);
  if (::fstat(stream, &info) != 0 || (flags & O_ACCMODE) == O_RDONLY) return;
  if (S_ISREG(info.st_mode)) {
    const std::string name = "/proc/self/fd/" + std::to_string(stream);
    file_ = Descriptor(::open(name.c_str(), O_RDONLY | O_CLOEXEC));
    file_start_ = (flags & O_APPEND) != 0 ? info.st_size : ::lseek(stream, 0, SEEK_CUR);
    return;
  }
  // With nobody reading, the command's very first write must fail.
  reader_left_ = is_ready(stream, 0);
  destination_ = duplicate(stream);
  command_ended_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
  if (reader_left_ || !destination_ || !command_ended_) return;
  if (::isatty(stream) != 0) {
    stand_in_for_terminal();
  } else if (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode) || is_null_device(info)) {
    stand_in_for_pipe();
  }
}

Relay::~Relay() {
  if (thread_.joinable()) thread_.join();
}

void Relay::stand_in_for_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  source_ = Descriptor(ends[0]);
  command_end_ = Descriptor(ends[1]);
}

// The real terminal stays the command's input and its controlling terminal, so keys, Ctrl-C and job
// control do not pass through the doctor.
void Relay::stand_in_for_terminal() {
  Descriptor master(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  std::array<char, 64> name{};
  if (!master || ::unlockpt(master.get()) != 0 || ::tcgetattr(stream_, &real_mode_) != 0 ||
      ::ptsname_r(master.get(), name.data(), name.size()) != 0) {
    return;
  }
  command_end_ = Descriptor(::open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!command_end_) return;
  // The real terminal turns "\n" into "\r\n", and that must happen only once.
  first_mode_ = real_mode_;
  first_mode_.c_oflag &= ~static_cast<tcflag_t>(OPOST);
  ::tcsetattr(command_end_.get(), TCSANOW, &first_mode_);
  present_mode_ = first_mode_;
  terminal_ = duplicate(master.get());
  source_ = std::move(master);
  copy_window_size();
  openings_ = Descriptor(::inotify_init1(IN_CLOEXEC));
  ::inotify_add_watch(openings_.get(), name.data(), IN_OPEN);
}

bool Relay::copy_window_size() const {
  winsize size{};
  const std::scoped_lock lock(terminal_mutex_);
  return terminal_ && ::ioctl(stream_, TIOCGWINSZ, &size) == 0 &&
         ::ioctl(terminal_.get(), TIOCSWINSZ, &size) == 0;
}

// A full-screen program sets the terminal's mode through its output.
void Relay::follow_terminal_mode() {
  termios mode{};
  if (!terminal_ || ::tcgetattr(terminal_.get(), &mode) != 0) return;
  if (same_mode(mode, present_mode_)) return;
  present_mode_ = mode;
  mode.c_oflag |= real_mode_.c_oflag & OPOST;
  ::tcsetattr(destination_.get(), TCSANOW, &mode);
}

void Relay::pass_on_keys() const {
  std::array<char, 256> keys{};
  const ssize_t count = destination_.read(keys);
  if (count > 0) write_all(source_.get(), {keys.data(), static_cast<std::size_t>(count)});
}

void Relay::start() {
  command_end_.close();
  if (!source_) {
    destination_.close();
    return;
  }
  ::fcntl(source_.get(), F_SETFL, O_NONBLOCK);
  buffer_.resize(relay_buffer_bytes);
  thread_ = std::thread([this] { pass_on(); });
}

std::size_t Relay::pass_on_some() {
  const ssize_t count = source_.read(buffer_);
  follow_terminal_mode();
  if (count <= 0) {
    if (count == 0 || errno != EAGAIN) source_.close();
    return 0;
  }
  const std::string_view bytes(buffer_.data(), static_cast<std::size_t>(count));
  add_keeping_end(tail_, bytes, kept_output_bytes);
  if (!write_patiently(destination_.get(), bytes)) {
    reader_left_ = true;
    source_.close();
  }
  return bytes.size();
}

void Relay::pass_on() {
  bool command_runs = true;
  while (source_) {
    // A pager opens its output's terminal by name, and reads the keys from there.
    const bool wants_keys =
        terminal_ && (present_mode_.c_lflag & ICANON) == 0 && is_ready(openings_.get(), POLLIN);
    std::array<pollfd, 3> watched{{{source_.get(), POLLIN, 0},
                                   {destination_.get(), 0, 0},
                                   {command_runs ? command_ended_.get() : -1, POLLIN, 0}}};
    if (wants_keys) watched[1].events = POLLIN;
    ::poll(watched.data(), watched.size(), terminal_ ? 50 : -1);
    if ((watched[1].revents & (POLLERR | POLLHUP)) != 0) {
      reader_left_ = true;
      break;
    }
    if (watched[1].revents != 0) pass_on_keys();
    pass_on_some();
    if (watched[2].revents == 0) continue;
    // A child that goes on writing must not keep the doctor here.
    for (std::size_t passed = 0; source_ && passed < largest_pipe_bytes;) {
      const std::size_t more = pass_on_some();
      if (more == 0) break;
      passed += more;
    }
    last_output_.set_value(tail_);
    command_runs = false;
  }
  source_.close();
  destination_.close();
  const std::scoped_lock lock(terminal_mutex_);
  terminal_.close();
  if (command_runs) last_output_.set_value(tail_);
}

std::string Relay::end_of_file() const {
  const off_t end = ::lseek(file_.get(), 0, SEEK_END);
  const off_t start = std::max(file_start_, end - static_cast<off_t>(kept_output_bytes));
  std::string text(kept_output_bytes, '\0');
  const ssize_t count = ::pread(file_.get(), text.data(), text.size(), start);
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return text;
}

std::string Relay::last_output() {
  if (file_) return end_of_file();
  if (!thread_.joinable()) return {};
  ::eventfd_write(command_ended_.get(), 1);
  return last_output_.get_future().get();
}

}  // namespace doctor::os
