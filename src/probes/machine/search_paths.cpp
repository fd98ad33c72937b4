#include <set>

#include "os/system.hpp"
#include "probes/probes.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// Drops the entries that can't change what a search finds: repeats, dead ones and those that `keep`
// refuses.
template <class Test>
std::optional<std::string> without_dead_entries(const Context& context, const std::string& variable,
                                                Test keep) {
  if (!context.environment.is_set(variable)) return std::nullopt;
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
  Strings kept;
  for (const std::string& entry : context.environment.entries(variable)) {
    const std::string folder = entry.empty() ? "." : entry;
    const auto info = context.files.info(folder);
    // The loader expands $LIB and splits at ';', so such an entry is not what it seems.
    const bool opaque = contains_any(entry, {"$", ";"});
    if (opaque || (info && info->type == os::FileType::folder &&
                   seen.insert(info->identity).second && keep(folder))) {
      kept.push_back(folder);
    }
  }
  return kept.empty() ? "/nonexistent" : join(kept, ":");
}

// Those that the driver, the compilers and the test program can ask the loader for.
bool children_may_load(std::string_view name) {
  return starts_with_any(
      name, {"libcud", "libnv", "libc.", "libm.", "libdl.", "librt.", "libpthread.", "libstdc++.",
             "libgcc_s.", "libz", "libgmp.", "libmpfr.", "libmpc.", "libisl.", "libbfd"});
}

}  // namespace

Observed<SearchPaths> search_paths(const Context& context) {
  if (os::on_windows) return SearchPaths{.short_path = context.environment.value("PATH")};
  SearchPaths paths;
  paths.short_path = without_dead_entries(context, "PATH", [&](const std::string& folder) {
    return context.files.permission(folder, os::Access::execute) == os::Permission::granted;
  });
  paths.short_library_path =
      without_dead_entries(context, "LD_LIBRARY_PATH", [&](const std::string& folder) {
        const auto entries = context.files.list(folder);
        // A folder that can't be listed can still be searched.
        if (!entries)
          return context.files.permission(folder, os::Access::execute) == os::Permission::granted;
        bool has_libraries = false;
        bool blocks = false;
        for (const auto& [name, type] : *entries) {
          has_libraries |= contains(name, ".so") || name == "glibc-hwcaps";
          if (!contains(name, ".so") || (type != os::FileType::fifo && type != os::FileType::link))
            continue;
          if (!children_may_load(name)) continue;
          const auto info = context.files.info(path::join(folder, name));
          if (!info || info->type != os::FileType::fifo) continue;
          paths.blocking_files.push_back(path::join(folder, name));
          blocks = true;
        }
        return has_libraries && !blocks;
      });
  return paths;
}

}  // namespace doctor::probes
