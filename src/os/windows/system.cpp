#include "os/system.hpp"

#include <array>

#include "os/registry.hpp"
#include "os/windows/win32.hpp"
// This needs windows.h first.
#include <tlhelp32.h>

namespace doctor::os {
namespace {

PROCESSENTRY32W process_entry(DWORD id) {
  const Handle snapshot(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = ::Process32FirstW(snapshot.get(), &entry); more != 0;
       more = ::Process32NextW(snapshot.get(), &entry)) {
    if (entry.th32ProcessID == id) return entry;
  }
  return {};
}

}  // namespace

Strings command_line(int count, wchar_t** words) {
  Strings arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(narrow(words[i]));
  return arguments;
}

SystemInfo system_info() {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  // GetVersionEx gives programs the version that they were written for.
  const std::string key = R"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
  return {narrow(name.data()), "build " + registry::text(key, "CurrentBuildNumber")};
}

unsigned user_id() { return 0; }

UserInfo user_info() {
  UserInfo user;
  // A launcher, as pipx and uvx have, may stand between the shell and the doctor.
  DWORD id = process_entry(::GetCurrentProcessId()).th32ParentProcessID;
  for (int depth = 0; depth < 4 && id != 0; ++depth) {
    const PROCESSENTRY32W ancestor = process_entry(id);
    user.ancestors.push_back(narrow(ancestor.szExeFile));
    id = ancestor.th32ParentProcessID;
  }
  return user;
}

AddressLimit address_limit() { return {std::nullopt, true}; }

std::string own_executable() { return module_path(nullptr); }

// Only Linux lists the CPUs near a GPU.
void run_on_cpus(const std::string&) {}

Observed<std::string> kernel_messages() {
  return Missing{Reason::not_applicable, "only Linux has the kernel log"};
}

}  // namespace doctor::os
