#include "os/streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <memory>

#include "os/environment.hpp"
#include "os/lifetime.hpp"
#include "os/posix/descriptor.hpp"
#include "os/posix/named_descriptor.hpp"
#include "os/watchdog.hpp"

namespace doctor::os {
namespace {

Descriptor open_path_to_read(const std::string& path) {
  const Waiting waiting(path);
  // Opening a FIFO waits for its writer. That of one which the caller has opened may have left.
  const int flags = descriptor_named_by(path) ? O_NONBLOCK : 0;
  return Descriptor(::open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC | flags));
}

}  // namespace

bool is_standard_output(const std::string& path) { return is_open_as(path, STDOUT_FILENO); }

bool names_a_stream(const std::string& path) {
  const Waiting waiting(path);
  return descriptor_named_by(path).has_value();
}

bool takes_escape_codes(Stream stream) {
  return ::isatty(stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO) != 0 &&
         Environment::of_this_process().value("TERM") != "dumb";
}

bool output_takes_unicode() {
  const auto environment = Environment::of_this_process();
  std::string locale;
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (locale.empty()) locale = lowercase(environment.value(name));
  }
  return contains_any(locale, {"utf-8", "utf8"});
}

bool input_is_terminal() { return ::isatty(STDIN_FILENO) != 0; }

void write_output(std::string_view text) {
  halt_if_ending();
  const Waiting waiting("standard output", Wait::stream);
  if (!write_to_caller(STDOUT_FILENO, text)) {
    throw cannot_write("the report to standard output", error_text());
  }
}

void write_errors(std::string_view text) {
  const Waiting waiting("standard error", Wait::stream);
  write_to_caller(STDERR_FILENO, text);
}

void remove_file(const std::string& path) { ::unlink(path.c_str()); }

void empty_file(const std::string& path) {
  Descriptor(::open(path.c_str(), O_WRONLY | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC))
      .close();
}

ReadSome open_input(const std::string& path) {
  const auto in_use = begin_input(path);
  const auto file = std::make_shared<Descriptor>(
      path == "-" ? Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))
                  : open_path_to_read(path));
  if (!*file) throw cannot_read(path, error_text());
  const Waiting asking(name_of_input(path));
  struct stat status {};
  ::fstat(file->get(), &status);
  const Wait kind = S_ISREG(status.st_mode) ? Wait::call : Wait::stream;
  return [file, path, kind, in_use](std::span<char> buffer) {
    const Waiting waiting(name_of_input(path), kind);
    ssize_t count = file->read(buffer);
    for (; count < 0 && errno == EAGAIN; count = file->read(buffer)) {
      pollfd more{file->get(), POLLIN, 0};
      ::poll(&more, 1, -1);
    }
    if (count < 0) throw cannot_read(path, error_text());
    return static_cast<std::size_t>(count);
  };
}

std::function<void(std::string_view)> claim_output() {
  // Started as /proc/self/exe, it would otherwise be listed as "exe".
  ::prctl(PR_SET_NAME, "cuda-doctor");
  const int fd = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  return [fd](std::string_view bytes) {
    if (!write_all(fd, bytes)) end_worker();
  };
}

void end_worker() { ::_exit(0); }

}  // namespace doctor::os
