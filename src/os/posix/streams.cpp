#include "os/streams.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <cstdio>
#include <memory>

#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/posix/descriptor.hpp"
#include "util/path.hpp"

namespace doctor::os {
namespace {

bool is_open_as(const std::string& path, int fd) {
  struct stat named {};
  struct stat opened {};
  return ::stat(path.c_str(), &named) == 0 && ::fstat(fd, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

// The N of /proc/PID/fd/N, where the path leads through such a link, as /dev/stderr and /dev/fd/3
// do.
std::optional<int> descriptor_named_by(std::string path) {
  constexpr int most_links = 40;
  for (int link = 0; link < most_links; ++link) {
    const std::string folder = real_files().real_path(path::parent(path));
    if (folder.starts_with("/proc/") && folder.ends_with("/fd")) {
      return leading_int(path::name(path));
    }
    const auto target = real_files().link_target(path);
    if (!target) break;
    path = path::join(folder, *target);
  }
  return std::nullopt;
}

// Our own descriptor shares its place in the file with the shell, and may be a socket, which can't
// be opened.
std::optional<int> own_descriptor(const std::string& path) {
  const auto named = descriptor_named_by(path);
  if (named && is_open_as(path, *named)) return named;
  if (is_open_as(path, STDERR_FILENO)) return STDERR_FILENO;
  return std::nullopt;
}

// A device or a pipe, such as /dev/stdout, is written to; renaming over it would destroy it.
bool is_stream(const std::string& path) {
  const auto existing = real_files().info(path);
  return (existing && existing->type != FileType::regular) || descriptor_named_by(path);
}

// These return false, with errno set, where they fail.
bool add_to_stream(const std::string& path, std::string_view bytes) {
  const Descriptor stream(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
  return stream && ::fcntl(stream.get(), F_SETFL, O_APPEND) == 0 && write_all(stream.get(), bytes);
}

bool write_and_close(Descriptor& file, std::string_view bytes, Durability durability) {
  if (!write_all(file.get(), bytes)) return false;
  if (durability == Durability::on_disk && ::fsync(file.get()) != 0) return false;
  return file.close();
}

}  // namespace

bool is_standard_output(const std::string& path) { return is_open_as(path, STDOUT_FILENO); }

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
  if (!write_all(STDOUT_FILENO, text)) {
    throw cannot_write("the report to standard output", error_text());
  }
}

void write_errors(std::string_view text) { write_all(STDERR_FILENO, text); }

void require_writable(const std::string& path) {
  if (const auto fd = own_descriptor(path)) {
    if ((::fcntl(*fd, F_GETFL) & O_ACCMODE) == O_RDONLY) {
      throw cannot_write(path, error_text(EBADF));
    }
    return;
  }
  if (real_files().is_folder(path)) throw cannot_write(path, error_text(EISDIR));
  if (real_files().exists(path) && ::access(path.c_str(), W_OK) != 0) {
    throw cannot_write(path, error_text());
  }
  const std::string folder = path::parent(real_files().real_path(path));
  if (!is_stream(path) && ::access(folder.c_str(), W_OK) != 0) {
    throw cannot_write(path, error_text());
  }
}

void replace_file(const std::string& path, std::string_view bytes, Durability durability) {
  halt_if_ending();
  if (const auto fd = own_descriptor(path)) {
    if (!write_all(*fd, bytes)) throw cannot_write(path, error_text());
    return;
  }
  if (is_stream(path)) {
    if (!add_to_stream(path, bytes)) throw cannot_write(path, error_text());
    return;
  }
  const std::string target = real_files().real_path(path);
  const std::string draft = watched_path(path::parent(target), ".cuda-doctor-");
  Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw cannot_write(path, error_text());
  if (const auto old = real_files().info(target)) ::fchmod(file.get(), old->mode);
  if (!write_and_close(file, bytes, durability) ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    ::unlink(draft.c_str());
    throw cannot_write(path, error_text(error));
  }
}

void remove_file(const std::string& path) { ::unlink(path.c_str()); }

void empty_file(const std::string& path) {
  Descriptor(::open(path.c_str(), O_WRONLY | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC))
      .close();
}

ReadSome open_input(const std::string& path) {
  const auto file = std::make_shared<Descriptor>();
  if (path == "-") {
    *file = Descriptor(::dup(STDIN_FILENO));
  } else {
    // Opening without waiting makes a FIFO that nobody writes to read as empty.
    *file = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (*file) ::fcntl(file->get(), F_SETFL, 0);
  }
  if (!*file) throw cannot_read(path, error_text());
  return [file, path](std::span<char> buffer) {
    const ssize_t count = file->read(buffer);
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
