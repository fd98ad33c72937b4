// Writes to whatever a path names, as a shell's ">" would, but never leaves half a file.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cstdio>

#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/posix/descriptor.hpp"
#include "os/posix/janitor.hpp"
#include "os/posix/named_descriptor.hpp"
#include "os/streams.hpp"
#include "os/watchdog.hpp"

namespace doctor::os {
namespace {

enum class TargetKind { new_file, old_file, stream };

struct OutputTarget {
  TargetKind kind = TargetKind::stream;
  std::string file;  ///< Where the links lead.
  struct stat status {};
};

// Our own descriptor shares its place in the file with the shell, and may be a socket, which can't
// be opened.
std::optional<int> writable_descriptor(const std::string& path) {
  auto fd = descriptor_named_by(path);
  if (!fd || !is_open_as(path, *fd)) fd = STDERR_FILENO;
  if (!is_open_as(path, *fd)) return std::nullopt;
  // One that closes on exec is the doctor's own, and the caller has not opened that number.
  if ((::fcntl(*fd, F_GETFL) & O_ACCMODE) == O_RDONLY || ::fcntl(*fd, F_GETFD) != 0) {
    throw cannot_write(path, error_text(EBADF));
  }
  return fd;
}

// Throws where it can tell that the path takes no report. The kernel follows the links first, so
// that its rules for loops and for other users' links hold.
OutputTarget output_target(const std::string& path) {
  OutputTarget target{.file = chain_of_links(path).back()};
  if (::stat(path.c_str(), &target.status) != 0) {
    if (errno != ENOENT) throw cannot_write(path, error_text());
    if (target.file.ends_with('/')) throw cannot_write(path, error_text(EISDIR));
    if (descriptor_named_by(path)) throw cannot_write(path, error_text(EBADF));
    if (::access(real_folder_of(target.file).c_str(), W_OK) != 0) {
      throw cannot_write(path, error_text());
    }
    target.kind = TargetKind::new_file;
    return target;
  }
  const mode_t mode = target.status.st_mode;
  if (S_ISDIR(mode)) throw cannot_write(path, error_text(EISDIR));
  if (S_ISSOCK(mode)) throw cannot_write(path, "it is a socket, and the doctor connects to none");
  if (::access(path.c_str(), W_OK) != 0) throw cannot_write(path, error_text());
  if (S_ISREG(mode) && !descriptor_named_by(path)) target.kind = TargetKind::old_file;
  return target;
}

// From here on, a function that returns false has set errno.

// Opening a FIFO waits for its reader.
bool add_to_stream(const std::string& path, std::string_view bytes) {
  const Descriptor stream(::open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
  return stream && write_all(stream.get(), bytes);
}

// Some file systems, and the files of /proc, have nothing to flush.
bool flush_to_disk(const Descriptor& file) { return ::fsync(file.get()) == 0 || errno == EINVAL; }

// ACLs and security labels are among them.
bool copy_attributes(const std::string& from, const Descriptor& to) {
  constexpr std::size_t largest = 64U << 10;
  // The draft may have got one from its folder.
  ::fremovexattr(to.get(), "system.posix_acl_access");
  std::string names(largest, '\0');
  const ssize_t length = ::listxattr(from.c_str(), names.data(), names.size());
  if (length < 0) return errno == ENOTSUP;
  names.resize(static_cast<std::size_t>(length));
  std::string value(largest, '\0');
  for (const std::string& name : split(names, '\0')) {
    // Writing to a file takes its capabilities away.
    if (name.empty() || name == "security.capability") continue;
    const ssize_t size = ::getxattr(from.c_str(), name.c_str(), value.data(), value.size());
    if (size < 0 ||
        ::fsetxattr(to.get(), name.c_str(), value.data(), static_cast<std::size_t>(size), 0) != 0) {
      return false;
    }
  }
  return true;
}

/// A new file beside the target, which takes its place once it is whole.
class Draft {
 public:
  Draft(std::string target, mode_t mode)
      : target_(std::move(target)),
        path_(watched_path(real_folder_of(target_), ".cuda-doctor-")),
        file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    const int error = errno;
    file_.close();
    ::unlink(path_.c_str());
    errno = error;
  }

  bool take_looks_of(const struct stat& old) const {
    return file_ && ::fchown(file_.get(), old.st_uid, old.st_gid) == 0 &&
           copy_attributes(target_, file_) && ::fchmod(file_.get(), old.st_mode & 07777U) == 0;
  }
  bool write(std::string_view bytes, Durability durability) {
    return file_ && write_all(file_.get(), bytes) &&
           (durability == Durability::none || flush_to_disk(file_)) && file_.close();
  }
  bool replace_target() const { return std::rename(path_.c_str(), target_.c_str()) == 0; }

 private:
  std::string target_;
  std::string path_;
  Descriptor file_;
};

bool write_new_file(const std::string& file, std::string_view bytes, Durability durability) {
  Draft draft(file, 0666);
  return draft.write(bytes, durability) && draft.replace_target();
}

bool write_at(const Descriptor& file, std::size_t place, std::string_view bytes) {
  return ::lseek(file.get(), static_cast<off_t>(place), SEEK_SET) >= 0 &&
         write_all(file.get(), bytes) && flush_to_disk(file);
}

// What needs new room goes first, so that a full disk shows before an old byte is touched. Where
// overwriting needs room too, as on Btrfs, the old bytes are put back.
bool write_in_place(const OutputTarget& target, std::string_view bytes) {
  rlimit size_limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_FSIZE, &size_limit);
  if (bytes.size() > size_limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  const Descriptor file(::open(target.file.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC));
  const off_t old_size = file ? ::lseek(file.get(), 0, SEEK_END) : -1;
  if (old_size < 0) return false;
  const std::size_t overlap = std::min(bytes.size(), static_cast<std::size_t>(old_size));
  const std::string old_start = real_files().text(target.file, overlap);

  const janitor::Writing signals_wait;
  const bool has_room = write_at(file, overlap, bytes.substr(overlap));
  if (has_room && write_at(file, 0, bytes.substr(0, overlap)) &&
      ::ftruncate(file.get(), std::ssize(bytes)) == 0) {
    return true;
  }
  const int error = errno;
  const bool is_cut_back = ::ftruncate(file.get(), old_size) == 0;
  if (has_room && is_cut_back) write_at(file, 0, old_start);
  errno = error;
  return false;
}

// A draft is the safer way. It won't do for a file with a second name or a mount of its own, in a
// folder that we can't change, or with an owner that we can't give to another file.
bool replace_old_file(const OutputTarget& target, std::string_view bytes) {
  const auto folder = real_files().info(real_folder_of(target.file));
  const bool shares_disk = folder && folder->identity.first == target.status.st_dev;
  if (target.status.st_nlink == 1) {
    Draft draft(target.file, 0600);
    if (draft.take_looks_of(target.status)) {
      const bool is_written = draft.write(bytes, Durability::on_disk);
      if (is_written && draft.replace_target()) return true;
      if (!is_written && shares_disk) return false;
    }
  }
  return write_in_place(target, bytes);
}

bool write_to(const OutputTarget& target, const std::string& path, std::string_view bytes) {
  if (target.kind == TargetKind::stream) return add_to_stream(path, bytes);
  if (target.kind == TargetKind::old_file) return replace_old_file(target, bytes);
  return write_new_file(target.file, bytes, Durability::on_disk);
}

}  // namespace

void require_writable(const std::string& path) {
  const Waiting waiting(path);
  if (!writable_descriptor(path)) output_target(path);
}

void replace_file(const std::string& path, std::string_view bytes, Durability durability) {
  halt_if_ending();
  bool is_written = false;
  if (durability == Durability::none) {
    const Waiting waiting(path);
    is_written = write_new_file(path, bytes, durability);
  } else if (const auto fd = writable_descriptor(path)) {
    const Waiting waiting(path, Wait::stream);
    is_written = write_to_caller(*fd, bytes);
  } else {
    const Waiting waiting(path);
    is_written = write_to(output_target(path), path, bytes);
  }
  if (!is_written) throw cannot_write(path, error_text());
}

}  // namespace doctor::os
