#include "probes/caches.hpp"

#include "knowledge/packages.hpp"
#include "os/lifetime.hpp"
#include "util/path.hpp"

namespace doctor::probes {

bool can_hold_files(const os::Files& files, std::string folder) {
  while (files.info(folder).is(Reason::absent) && folder != path::parent(folder)) {
    folder = path::parent(folder);
  }
  // Even root can make nothing in these, though it is said to have the right.
  const std::string real = path::join(files.real_path(folder), "");
  if (starts_with_any(real, {"/proc/", "/sys/"}) || !files.is_folder(folder)) return false;
  const auto volume = files.volume(folder);
  const bool is_full = volume && volume->total_bytes != 0 && volume->free_bytes == 0;
  return !is_full && files.permission(folder, os::Access::read_write) == os::Permission::granted;
}

FreshCaches::FreshCaches(const os::Files& files, const std::string& scratch,
                         os::Environment& environment) {
  if (!scratch.empty()) folder_ = os::make_scratch_folder(scratch).value_or("");
  if (folder_.empty()) return;
  const std::string home = or_else(environment.value("HOME"), environment.value("USERPROFILE"));
  const knowledge::PackageValues values{
      {"home", or_else(home, folder_)},
      {"cache_home",
       or_else(environment.value("XDG_CACHE_HOME"), or_else(home, folder_) + "/.cache")}};
  // One package may import another, so each run gets the caches of all.
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    for (const knowledge::Cache& cache : file.cache) {
      const std::string own = or_else(environment.value(cache.variable),
                                      knowledge::with_values(cache.folder, values).value_or(""));
      if (own.empty() || can_hold_files(files, own)) environment.set(cache.variable, folder_);
    }
  }
}

FreshCaches::~FreshCaches() {
  if (!folder_.empty()) os::remove_scratch_folder(folder_);
}

}  // namespace doctor::probes
