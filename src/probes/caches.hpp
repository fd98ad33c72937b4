#pragma once

#include <string>

#include "os/environment.hpp"
#include "os/files.hpp"

namespace doctor::probes {

/// Whether files can be made in the folder, or the folder itself where it is not there yet.
bool can_hold_files(const os::Files& files, std::string folder);

/// Gives one run an empty folder for each package's compiled kernels, so that it neither writes to
/// the user's caches nor gains from them. A cache that can't be written to stays as it is: the run
/// must meet that fault, and can do no harm there.
class FreshCaches {
 public:
  /// Makes its folder in `scratch`, and sets the variables.
  FreshCaches(const os::Files& files, const std::string& scratch, os::Environment& environment);
  FreshCaches(const FreshCaches&) = delete;
  FreshCaches& operator=(const FreshCaches&) = delete;
  ~FreshCaches();

  /// Empty where none could be made.
  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
};

}  // namespace doctor::probes
