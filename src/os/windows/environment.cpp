#include "os/environment.hpp"

#include "os/windows/win32.hpp"

namespace doctor::os {

// Windows ignores the case of a name, so all are kept in upper case.
Environment Environment::of_this_process() {
  Environment environment;
  wchar_t* block = ::GetEnvironmentStringsW();
  for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1) {
    const std::string text = narrow(entry);
    std::string name(before(text, "="));
    for (char& c : name) {
      if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    }
    if (!name.empty()) environment.variables.emplace(name, after(text, "="));
  }
  ::FreeEnvironmentStringsW(block);
  return environment;
}

// An empty entry is a stray ';' here, not the current folder.
Strings Environment::entries(const std::string& name) const {
  Strings entries = split(replace_all(value(name), "\"", ""), ';');
  std::erase(entries, "");
  return entries;
}

}  // namespace doctor::os
