#include "os/posix/named_descriptor.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "os/files.hpp"
#include "os/watchdog.hpp"
#include "util/path.hpp"

namespace doctor::os {

// Not `path::parent`, which takes a backslash in a relative name for a separator.
std::string real_folder_of(const std::string& path) {
  return real_files().real_path(or_else(path.substr(0, path.rfind('/') + 1), "."));
}

Strings chain_of_links(const std::string& path) {
  constexpr std::size_t most_links = 40;
  Strings chain{path};
  while (chain.size() <= most_links) {
    const auto target = real_files().link_target(chain.back());
    if (!target) break;
    chain.push_back(path::join(real_folder_of(chain.back()), *target));
  }
  return chain;
}

std::optional<int> descriptor_named_by(const std::string& path) {
  for (const std::string& step : chain_of_links(path)) {
    if (!all_digits(path::name(step))) continue;
    const std::string folder = real_folder_of(step);
    if (folder.starts_with("/proc/") && folder.ends_with("/fd")) {
      return leading_int(path::name(step));
    }
  }
  return std::nullopt;
}

bool is_open_as(const std::string& path, int fd) {
  const Waiting waiting(path);
  struct stat named {};
  struct stat opened {};
  return ::stat(path.c_str(), &named) == 0 && ::fstat(fd, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

bool write_to_caller(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd room{fd, POLLOUT, 0};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace doctor::os
