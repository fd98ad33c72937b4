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
#include "util/path.hpp"

namespace doctor::os {
namespace {

Missing why_not(int error = errno) {
  if (error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG)
    return {Reason::absent, error_text(error)};
  return {error == EACCES || error == EPERM ? Reason::denied : Reason::failed, error_text(error)};
}

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::folder;
  if (S_ISLNK(mode)) return FileType::link;
  if (S_ISFIFO(mode)) return FileType::fifo;
  return S_ISCHR(mode) || S_ISBLK(mode) ? FileType::device : FileType::other;
}

class PosixFiles final : public Files {
 public:
  Observed<FileInfo> info(const std::string& path) const override {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return why_not();
    return FileInfo{type_of(status.st_mode),
                    static_cast<std::uint64_t>(status.st_size),
                    {status.st_dev, status.st_ino},
                    status.st_mode & 07777U,
                    status.st_uid,
                    status.st_gid,
                    status.st_ctime};
  }

  Observed<std::string> read(const std::string& path, std::size_t limit) const override {
    Missing why;
    const Descriptor file = open_regular(path, why);
    if (!file) return why;
    std::string bytes;
    std::array<char, 16384> buffer{};
    while (bytes.size() < limit) {
      const ssize_t count =
          ::read(file.get(), buffer.data(), std::min(buffer.size(), limit - bytes.size()));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) return why_not();
      if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return bytes;
  }

  Observed<MappedFile> map(const std::string& path) const override {
    Missing why;
    const auto shared_file = std::make_shared<Descriptor>(open_regular(path, why));
    const Descriptor& file = *shared_file;
    if (!file) return why;
    const off_t end = ::lseek(file.get(), 0, SEEK_END);
    if (end <= 0) return MappedFile{};
    const auto size = static_cast<std::size_t>(end);
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (address == MAP_FAILED) return why_not();
    // Headers lie far apart in a library of hundreds of megabytes; reading ahead would fetch it
    // all.
    ::madvise(address, size, MADV_RANDOM);
    const auto* base = static_cast<const char*>(address);
    const auto copy = [shared_file, base](std::string_view part) {
      std::string bytes(part.size(), '\0');
      const bool whole = ::pread(shared_file->get(), bytes.data(), bytes.size(),
                                 part.data() - base) == std::ssize(bytes);
      return whole ? bytes : std::string(part);
    };
    return MappedFile{{base, size}, copy, std::shared_ptr<void>(address, [size](void* start) {
                        ::munmap(start, size);
                      })};
  }

  Observed<std::vector<FolderEntry>> list(const std::string& folder) const override {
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
    std::sort(entries.begin(), entries.end(),
              [](const auto& a, const auto& b) { return a.name < b.name; });
    return entries;
  }

  Observed<std::string> link_target(const std::string& path) const override {
    std::array<char, PATH_MAX> target{};
    const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
    if (length < 0) return why_not();
    return std::string(target.data(), static_cast<std::size_t>(length));
  }

  std::string real_path(const std::string& path) const override {
    std::array<char, PATH_MAX> real{};
    return ::realpath(path.c_str(), real.data()) != nullptr ? real.data() : path;
  }

  Permission permission(const std::string& path, Access access) const override {
    const int wanted =
        access == Access::read ? R_OK : (access == Access::execute ? X_OK : R_OK | W_OK);
    if (::access(path.c_str(), wanted) == 0) return Permission::granted;
    switch (errno) {
      case EACCES: return Permission::denied;
      case EPERM: return Permission::forbidden;
      case EROFS: return Permission::read_only;
      default: return Permission::absent;
    }
  }

  Observed<Volume> volume(const std::string& path) const override {
    struct statvfs status {};
    if (::statvfs(path.c_str(), &status) != 0) return why_not();
    const bool out_of_inodes = status.f_files != 0 && status.f_favail == 0;
    const auto free_blocks = ::geteuid() == 0 ? status.f_bfree : status.f_bavail;
    return Volume{status.f_blocks * status.f_frsize,
                  out_of_inodes ? 0 : free_blocks * status.f_frsize,
                  (status.f_flag & ST_NOEXEC) != 0};
  }

 private:
  // The type is checked first: merely opening a device can have effects.
  Descriptor open_regular(const std::string& path, Missing& why) const {
    const auto found = info(path);
    if (!found || found->type != FileType::regular) {
      why = found ? Missing{Reason::failed, "not a regular file"} : found.why();
      return Descriptor();
    }
    Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!file) why = why_not();
    return file;
  }
};

}  // namespace

const Files& real_files() {
  static const PosixFiles files;
  return files;
}

}  // namespace doctor::os
