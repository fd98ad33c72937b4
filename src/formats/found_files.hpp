#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/binary.hpp"

namespace doctor::formats {

/// For each archive: binaries that are listed one by one, and unread parts that are named.
inline constexpr std::size_t most_listed_files = 1000;

/// A binary, several that are judged as one, or something that was not read.
struct FoundFile {
  std::string path;
  Binary binary;
  std::string unread;  ///< Why it was not read. It may hold GPU code.
  /// Where it stands for several: the first ones that have kernels, and those that were not read.
  std::vector<FoundFile> members;
};

/// Says whether a library's name is worth a line in the report.
using LibraryTest = bool (*)(std::string_view);

/// Adds up any number of binaries in limited memory.
class FileSum {
 public:
  explicit FileSum(LibraryTest matters) : matters_(matters) {}

  void add(const FoundFile& file);
  /// A library that is here, and so no need of the others.
  void bring(const std::string& name);
  std::size_t count() const { return count_; }
  FoundFile result(const std::string& path, const std::string& format) const;

 private:
  LibraryTest matters_;
  CodeTally code_;
  CodeTally self_loaded_code_;
  Strings needs_;
  std::set<std::string> brought_;
  std::vector<FoundFile> members_;
  std::size_t count_ = 0;
};

/// What one archive holds. Past `most_listed_files`, the rest becomes one entry.
class FileList {
 public:
  explicit FileList(LibraryTest matters) : rest_(matters) {}

  void add(FoundFile file);
  /// Empties the list. What was not read comes last.
  std::vector<FoundFile> take(const std::string& archive);

 private:
  std::vector<FoundFile> read_;
  std::vector<FoundFile> unread_;
  FileSum rest_;
  std::size_t loose_kernels_ = 0;
  std::size_t unnamed_ = 0;
};

}  // namespace doctor::formats
