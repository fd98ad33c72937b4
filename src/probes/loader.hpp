#pragma once

#include <string>
#include <vector>

#include "formats/loader_cache.hpp"
#include "model/facts/library.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// The folders that the file which needs a library adds to the search.
struct OwnSearchPath {
  Strings rpath;
  Strings runpath;
};

/// The file that the search picks, where that can be loaded. Else empty.
std::string usable_path(const LibrarySearch& search);
/// What a file on the search path is to a program of that kind, going by its header.
LibraryState state_of_library(const Observed<std::string>& header, const BinaryKind& kind,
                              const BinaryKind& program);

/// Works out what glibc's loader would find, without loading anything.
class Loader {
 public:
  Loader(const Context&, const Platform&);

  /// Every file of that name that the loader could meet, each once, in its order.
  LibrarySearch search(const std::string& name, const OwnSearchPath& own = {}) const;
  /// Adds the files of that name in folders where the loader does not look.
  void add_elsewhere(LibrarySearch& search, const std::string& name, const Strings& folders) const;
  /// The names in the loader's cache that begin so.
  Strings cached_names(std::string_view prefix) const;

 private:
  /// False where the loader would give up on the rest of the list that this file came from.
  bool consider(LibrarySearch& search, const std::string& path, LibraryOrigin origin,
                int entry = 0) const;
  void search_folders(LibrarySearch& search, const std::string& name, const Strings& folders,
                      LibraryOrigin origin) const;

  const os::Files& files_;
  BinaryKind native_;
  Strings preloads_;
  /// The folders that exist, with their entry numbers.
  std::vector<std::pair<int, std::string>> library_path_;
  Strings system_folders_;
  os::MappedFile cache_file_;
  std::vector<formats::CachedLibrary> cache_;
};

}  // namespace doctor::probes
