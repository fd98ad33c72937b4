#include "os/registry.hpp"

#include <array>

#include "os/library.hpp"
#include "os/windows/win32.hpp"
// This needs windows.h first.
#include <cfgmgr32.h>

namespace doctor::os::registry {
namespace {

bool get_value(const std::string& key, const std::string& value, DWORD types, void* data,
               DWORD& size) {
  return ::RegGetValueW(HKEY_LOCAL_MACHINE, wide(key).c_str(), wide(value).c_str(), types, nullptr,
                        data, &size) == ERROR_SUCCESS;
}

}  // namespace

Observed<Strings> subkeys(const std::string& key) {
  HKEY open = nullptr;
  LSTATUS status =
      ::RegOpenKeyExW(HKEY_LOCAL_MACHINE, wide(key).c_str(), 0, KEY_ENUMERATE_SUB_KEYS, &open);
  Strings names;
  // No key's name is longer.
  std::array<wchar_t, 256> name{};
  for (DWORD index = 0; status == ERROR_SUCCESS; ++index) {
    status = ::RegEnumKeyW(open, index, name.data(), static_cast<DWORD>(name.size()));
    if (status == ERROR_SUCCESS) names.push_back(narrow(name.data()));
  }
  if (open != nullptr) ::RegCloseKey(open);
  if (status != ERROR_NO_MORE_ITEMS) return why_not(static_cast<DWORD>(status));
  return names;
}

std::string text(const std::string& key, const std::string& value) {
  constexpr DWORD types = RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ;
  DWORD size = 0;
  if (!get_value(key, value, types, nullptr, size)) return {};
  std::wstring text(size / sizeof(wchar_t) + 1, L'\0');
  if (!get_value(key, value, types, text.data(), size)) return {};
  return std::string(trim(replace_all(narrow(text), {"\0", 1}, "\n")));
}

std::optional<std::uint32_t> number(const std::string& key, const std::string& value) {
  std::uint32_t number = 0;
  DWORD size = sizeof number;
  if (!get_value(key, value, RRF_RT_REG_DWORD, &number, size)) return std::nullopt;
  return number;
}

bool device_is_gone(const std::string& instance_id) {
  // Loaded here, so that no worker pays for it.
  const auto library = Library::load("cfgmgr32.dll");
  if (!library) return false;
  const auto locate =
      reinterpret_cast<decltype(&::CM_Locate_DevNodeW)>(library->symbol("CM_Locate_DevNodeW"));
  if (locate == nullptr) return false;
  DEVINST node = 0;
  return locate(&node, wide(instance_id).data(), CM_LOCATE_DEVNODE_NORMAL) == CR_NO_SUCH_DEVNODE;
}

}  // namespace doctor::os::registry
