#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/observed.hpp"
#include "util/text.hpp"

namespace doctor::os {

enum class FileType { regular, folder, link, fifo, device, other };
enum class Access { read, execute, read_write };
/// `forbidden` comes from a policy such as a device cgroup, `denied` from the file's own mode.
enum class Permission { granted, absent, denied, forbidden, read_only };

struct FileInfo {
  FileType type = FileType::other;
  std::uint64_t size = 0;
  std::pair<std::uint64_t, std::uint64_t> identity;  ///< Equal for two names of one file.
  unsigned mode = 0;
  unsigned owner = 0;
  unsigned group = 0;
  std::int64_t changed_at = 0;  ///< Seconds since 1970.
};

struct FolderEntry {
  std::string name;
  FileType type = FileType::other;  ///< Of the entry itself, not of what a link leads to.
};

struct Volume {
  std::uint64_t total_bytes = 0;
  std::uint64_t free_bytes = 0;
  bool noexec = false;
};

/// A file's bytes, read from disk only as they are touched.
struct MappedFile {
  std::string_view bytes;
  /// Copies a part of `bytes` by reading the file: touching thousands of scattered headers would
  /// fill memory.
  std::function<std::string(std::string_view)> copy;
  std::shared_ptr<const void> owner;
};

/// The file system, for reading only. No call waits on a FIFO or a device.
class Files {
 public:
  virtual ~Files() = default;

  /// Follows links. A link that leads nowhere is `absent`; a loop of links has `failed`.
  virtual Observed<FileInfo> info(const std::string& path) const = 0;
  virtual Observed<std::string> read(const std::string& path, std::size_t limit) const = 0;
  virtual Observed<MappedFile> map(const std::string& path) const = 0;
  /// Sorted by name.
  virtual Observed<std::vector<FolderEntry>> list(const std::string& folder) const = 0;
  virtual Observed<std::string> link_target(const std::string& path) const = 0;
  /// The path without links; the path itself where that can't be told.
  virtual std::string real_path(const std::string& path) const = 0;
  virtual Permission permission(const std::string& path, Access access) const = 0;
  virtual Observed<Volume> volume(const std::string& path) const = 0;

  bool exists(const std::string& path) const { return static_cast<bool>(info(path)); }
  bool is_folder(const std::string& path) const;
  bool is_program(const std::string& path) const;
  /// Ask this before opening a file: merely opening a device can have effects.
  Observed<FileInfo> regular_file(const std::string& path) const;
  /// The start of the file. Empty where it can't be read, so that emptiness is no evidence.
  std::string text(const std::string& path, std::size_t limit = 1U << 20) const;
  /// The paths that match, where each part of the pattern may hold one '*'. `folder` is taken
  /// literally.
  Strings matching(const std::string& folder, std::string_view pattern) const;
  /// The first program of that name in the folders; a name with a slash is not searched for.
  std::string find_program(const std::string& name, const Strings& folders) const;
  /// Whether only the administrator can change the file and the folders above it.
  bool only_root_can_change(const std::string& path) const;
};

const Files& real_files();

}  // namespace doctor::os
