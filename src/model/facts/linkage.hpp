#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/facts/library.hpp"
#include "util/text.hpp"

namespace doctor {

struct LinkedLibrary {
  static constexpr bool omits_defaults = true;
  std::string name;
  std::string needed_by;
  std::optional<LibraryFile> picked;
  std::vector<LibraryFile>
      others;  ///< Further files of that name: hidden by the picked one, or off the loader's path.
  Strings missing_versions;  ///< Such as GLIBCXX_3.4.32, which the picked file lacks.
  Strings missing_symbols;
  std::string other_with_versions;  ///< One of the others that has the missing versions.
};
BOOST_DESCRIBE_STRUCT(LinkedLibrary, (),
                      (name, needed_by, picked, others, missing_versions, missing_symbols,
                       other_with_versions))

/// What the loader would do with a file: its CUDA libraries, and any other that is at fault.
struct Linkage {
  static constexpr bool omits_defaults = true;
  std::vector<LinkedLibrary> libraries;
  Strings unlinked_driver_calls;  ///< Driver functions that it calls, although nothing in it links
                                  ///< to the driver.
  bool path_ignored = false;      ///< Python on Windows does not search PATH for a module's DLLs.
  Strings unread;  ///< Files that it loads, whose own needs and symbols could not be read.
  Strings undefined_symbols;  ///< Those of a Python module that none of its libraries defines.

  Strings files;  ///< All that would be loaded.
};
BOOST_DESCRIBE_STRUCT(Linkage, (),
                      (libraries, unlinked_driver_calls, path_ignored, unread, undefined_symbols))

}  // namespace doctor
