#include "os/registry.hpp"

#include <array>

#include "os/library.hpp"
#include "os/windows/win32.hpp"
// This needs windows.h first.
#include <cfgmgr32.h>

namespace doctor::os::registry {

Observed<Strings> subkeys(const std::string& key) {
  HKEY open = nullptr;
  const LSTATUS status =
      ::RegOpenKeyExW(HKEY_LOCAL_MACHINE, wide(key).c_str(), 0, KEY_ENUMERATE_SUB_KEYS, &open);
  if (status != ERROR_SUCCESS) return why_not(static_cast<DWORD>(status));
  Strings names;
  std::array<wchar_t, 256> name{};
  for (DWORD index = 0;
       ::RegEnumKeyW(open, index, name.data(), static_cast<DWORD>(name.size())) == ERROR_SUCCESS;
       ++index)
    names.push_back(narrow(name.data()));
  ::RegCloseKey(open);
  return names;
}

std::string text(const std::string& key, const std::string& value) {
  std::array<wchar_t, 2048> text{};
  DWORD size = sizeof text;
  const LSTATUS status =
      ::RegGetValueW(HKEY_LOCAL_MACHINE, wide(key).c_str(), wide(value).c_str(),
                     RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr, text.data(), &size);
  if (status != ERROR_SUCCESS) return {};
  return std::string(
      trim(replace_all(narrow({text.data(), size / sizeof(wchar_t)}), {"\0", 1}, "\n")));
}

std::optional<std::uint32_t> number(const std::string& key, const std::string& value) {
  DWORD number = 0;
  DWORD size = sizeof number;
  const LSTATUS status = ::RegGetValueW(HKEY_LOCAL_MACHINE, wide(key).c_str(), wide(value).c_str(),
                                        RRF_RT_REG_DWORD, nullptr, &number, &size);
  return status == ERROR_SUCCESS ? std::optional<std::uint32_t>(number) : std::nullopt;
}

bool device_is_gone(const std::string& instance_id) {
  // Loaded here, so that no worker pays for it.
  const auto library = Library::load("cfgmgr32.dll");
  const auto locate = reinterpret_cast<decltype(&::CM_Locate_DevNodeW)>(
      library ? library->symbol("CM_Locate_DevNodeW") : nullptr);
  DEVINST node = 0;
  return locate != nullptr &&
         locate(&node, wide(instance_id).data(), CM_LOCATE_DEVNODE_NORMAL) == CR_NO_SUCH_DEVNODE;
}

}  // namespace doctor::os::registry
