#include "os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "os/posix/descriptor.hpp"
#include "os/streams.hpp"
#include "os/watchdog.hpp"
#include "util/path.hpp"

namespace doctor::os {
namespace {

Missing why_not(int error = errno) {
  switch (error) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG: return {Reason::absent, error_text(error)};
    case EACCES:
    case EPERM: return {Reason::denied, error_text(error)};
    default: return {Reason::failed, error_text(error)};
  }
}

Descriptor open_to_read(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::folder;
  if (S_ISLNK(mode)) return FileType::link;
  if (S_ISFIFO(mode)) return FileType::fifo;
  if (S_ISCHR(mode) || S_ISBLK(mode)) return FileType::device;
  return FileType::other;
}

class PosixFiles final : public Files {
 public:
  Observed<FileInfo> info(const std::string& path) const override {
    const Waiting waiting(path);
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return why_not();
    return FileInfo{
        type_of(status.st_mode),
        static_cast<std::uint64_t>(status.st_size),
        {status.st_dev, status.st_ino},
        status.st_mode & 07777U,
        status.st_uid,
        status.st_gid,
        status.st_ctime,
    };
  }

  Observed<std::string> read(const std::string& path, std::size_t limit) const override {
    const Waiting waiting(path);
    if (const auto found = regular_file(path); !found) return found.why();
    const Descriptor file = open_to_read(path);
    if (!file) return why_not();
    std::string bytes;
    std::array<char, 16384> buffer{};
    while (bytes.size() < limit) {
      const ssize_t count =
          file.read({buffer.data(), std::min(buffer.size(), limit - bytes.size())});
      if (count == 0) break;
      if (count < 0) return why_not();
      bytes.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return bytes;
  }

  Observed<MappedFile> map(const std::string& path) const override {
    const Waiting waiting(path);
    if (const auto found = regular_file(path); !found) return found.why();
    const auto file = std::make_shared<Descriptor>(open_to_read(path));
    if (!*file) return why_not();
    const off_t end = ::lseek(file->get(), 0, SEEK_END);
    if (end <= 0) return MappedFile{};
    const auto size = static_cast<std::size_t>(end);
    // Touching the bytes is no call that could be watched, so see first that the file answers.
    std::array<char, 1> first{};
    if (::pread(file->get(), first.data(), first.size(), 0) < 0) return why_not();
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file->get(), 0);
    if (address == MAP_FAILED) return why_not();
    // Headers lie far apart in a library of hundreds of megabytes; reading ahead would fetch it
    // all.
    ::madvise(address, size, MADV_RANDOM);
    const auto* base = static_cast<const char*>(address);
    const auto copy = [file, base, path](std::string_view part) {
      const Waiting reading(path);
      std::string bytes(part.size(), '\0');
      const ssize_t count = ::pread(file->get(), bytes.data(), bytes.size(), part.data() - base);
      if (count != std::ssize(bytes)) bytes = part;
      return bytes;
    };
    const auto unmap = [size, in_use = begin_input(path)](void* start) { ::munmap(start, size); };
    return MappedFile{{base, size}, copy, std::shared_ptr<void>(address, unmap)};
  }

  Observed<std::vector<FolderEntry>> list(const std::string& folder) const override {
    const Waiting waiting(folder);
    const std::unique_ptr<DIR, int (*)(DIR*)> handle(::opendir(folder.c_str()), ::closedir);
    if (!handle) return why_not();
    std::vector<FolderEntry> entries;
    while (const dirent* entry = ::readdir(handle.get())) {
      std::string name = entry->d_name;
      if (name == "." || name == "..") continue;
      struct stat status {};
      status.st_mode = static_cast<mode_t>(DTTOIF(entry->d_type));
      if (entry->d_type == DT_UNKNOWN) ::lstat(path::join(folder, name).c_str(), &status);
      entries.push_back({std::move(name), type_of(status.st_mode)});
    }
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
  }

  Observed<std::string> link_target(const std::string& path) const override {
    const Waiting waiting(path);
    std::array<char, PATH_MAX> target{};
    const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
    if (length < 0) return why_not();
    return std::string(target.data(), static_cast<std::size_t>(length));
  }

  std::string real_path(const std::string& path) const override {
    const Waiting waiting(path);
    std::array<char, PATH_MAX> real{};
    if (::realpath(path.c_str(), real.data()) == nullptr) return path;
    return real.data();
  }

  Permission permission(const std::string& path, Access access) const override {
    const Waiting waiting(path);
    int wanted = R_OK;
    if (access == Access::execute) wanted = X_OK;
    if (access == Access::read_write) wanted |= W_OK;
    if (::access(path.c_str(), wanted) == 0) return Permission::granted;
    switch (errno) {
      case EACCES: return Permission::denied;
      case EPERM: return Permission::forbidden;
      case EROFS: return Permission::read_only;
      default: return Permission::absent;
    }
  }

  Observed<Volume> volume(const std::string& path) const override {
    const Waiting waiting(path);
    struct statvfs status {};
    if (::statvfs(path.c_str(), &status) != 0) return why_not();
    auto free_blocks = ::geteuid() == 0 ? status.f_bfree : status.f_bavail;
    const bool out_of_inodes = status.f_files != 0 && status.f_favail == 0;
    if (out_of_inodes) free_blocks = 0;
    return Volume{status.f_blocks * status.f_frsize, free_blocks * status.f_frsize,
                  (status.f_flag & ST_NOEXEC) != 0};
  }
};

}  // namespace

const Files& real_files() {
  static const PosixFiles files;
  return files;
}

}  // namespace doctor::os
