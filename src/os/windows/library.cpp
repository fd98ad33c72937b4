#include "os/library.hpp"

#include "os/windows/win32.hpp"
#include "util/path.hpp"

namespace doctor::os {

// A bare name is sought in System32 alone: the doctor's own folder is often Downloads.
Observed<Library> Library::load(const std::string& name_or_path) {
  DWORD search = LOAD_LIBRARY_SEARCH_SYSTEM32;
  if (path::is_absolute(name_or_path)) search = LOAD_WITH_ALTERED_SEARCH_PATH;
  if (HMODULE module = ::LoadLibraryExW(wide(path::tidy(name_or_path)).c_str(), nullptr, search)) {
    return Library(module);
  }
  const std::string why = error_text();
  return Missing{Reason::failed, name_or_path + ": " + why};
}

void* Library::symbol(const char* name) const {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name));
}

std::string Library::path() const { return module_path(static_cast<HMODULE>(handle_)); }

}  // namespace doctor::os
