#include <span>

#include "os/lifetime.hpp"
#include "os/system.hpp"
#include "probes/evidence.hpp"
#include "probes/probes.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

FolderFault fault_of(const os::Files& files, const std::string& folder) {
  // What nvcc writes for the smallest program.
  constexpr std::uint64_t least_free_bytes = 8U << 20;
  if (files.info(folder).is(Reason::denied)) return FolderFault::read_only;
  if (!files.is_folder(folder)) return FolderFault::missing;
  if (files.permission(folder, os::Access::read_write) != os::Permission::granted) {
    return FolderFault::read_only;
  }
  const auto volume = files.volume(folder);
  if (!volume) return FolderFault::none;
  if (volume->total_bytes != 0 && volume->free_bytes < least_free_bytes) return FolderFault::full;
  return volume->noexec ? FolderFault::noexec : FolderFault::none;
}

// nvcc passes its temporary files' names through cmd and the ANSI code page.
bool has_odd_characters(std::string_view folder) {
  const auto is_odd = [](char c) { return (c & 0x80) != 0 || contains(" &^%!,;", c); };
  return os::on_windows && std::ranges::any_of(folder, is_odd);
}

// The one that nvcc uses, and then those that could stand in for it.
Strings temp_folders(const Context& context) {
  const auto variable = [&](const char* name) { return context.variable(name); };
  if (!os::on_windows) {
    return {or_else(variable("TMPDIR"), "/tmp"), "/tmp",     "/var/tmp",
            variable("XDG_RUNTIME_DIR"),         "/dev/shm", variable("HOME")};
  }
  const std::string system = windows_folder(context, "Temp");
  return {or_else(variable("TEMP"), system),
          path::join(variable("USERPROFILE"), "AppData/Local/Temp"), system, variable("PUBLIC")};
}

}  // namespace

Observed<TempFolder> temp_folder(const Context& context) {
  const Strings folders = temp_folders(context);
  TempFolder temp{.path = folders.front()};
  temp.fault = fault_of(context.files, temp.path);
  if (temp.fault == FolderFault::none && has_odd_characters(temp.path)) {
    temp.fault = FolderFault::odd_characters;
  }
  if (temp.fault == FolderFault::none) {
    // On Windows the real path would undo a short name, which is there to hide odd characters.
    const std::string parent = os::on_windows ? temp.path : context.files.real_path(temp.path);
    temp.scratch = os::make_scratch_folder(parent).value_or("");
    if (temp.scratch.empty()) temp.fault = FolderFault::read_only;
  }
  for (const std::string& other : std::span(folders).subspan(1)) {
    if (!temp.scratch.empty()) break;
    if (!path::is_absolute(other) || has_odd_characters(other)) continue;
    if (fault_of(context.files, other) != FolderFault::none) continue;
    temp.scratch = os::make_scratch_folder(other).value_or("");
    if (!temp.scratch.empty()) temp.usable_other = other;
  }

  temp.cache_path = context.variable("CUDA_CACHE_PATH");
  if (!temp.cache_path.empty() && context.variable("CUDA_CACHE_DISABLE") != "1") {
    // The driver makes the folder itself, so what counts is the nearest one that exists.
    std::string existing = temp.cache_path;
    while (!context.files.exists(existing) && existing != path::parent(existing)) {
      existing = path::parent(existing);
    }
    temp.cache_fault = fault_of(context.files, existing);
  }
  return temp;
}

Observed<SharedMemory> shared_memory(const Context& context) {
  const auto volume = context.files.volume("/dev/shm");
  if (volume.is(Reason::absent)) return Missing{Reason::absent, "there is no /dev/shm"};
  if (!volume) throw CannotLook("/dev/shm", volume.why());
  return SharedMemory{volume->total_bytes};
}

}  // namespace doctor::probes
