#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "util/observed.hpp"
#include "util/text.hpp"

namespace doctor::os {

#ifdef _WIN32
#define DOCTOR_MAIN wmain
using ArgumentChar = wchar_t;
inline constexpr bool on_windows = true;
#else
#define DOCTOR_MAIN main
using ArgumentChar = char;
inline constexpr bool on_windows = false;
#endif

/// "nvcc.exe" for "nvcc", on Windows.
inline std::string program_file(const std::string& name) {
  if (!on_windows || lowercase(name).ends_with(".exe")) return name;
  return name + ".exe";
}

/// The arguments after the program's name, in UTF-8.
Strings command_line(int count, ArgumentChar** words);

struct SystemInfo {
  std::string host_name;
  std::string kernel_release;
  std::string c_library_version;
};
SystemInfo system_info();

struct UserInfo {
  unsigned id = 0;
  std::vector<unsigned> groups;
  Strings ancestors;  ///< The names of the programs that started the doctor, the nearest first.
};
UserInfo user_info();
unsigned user_id();

struct AddressLimit {
  std::optional<std::uint64_t> soft;
  bool can_lift = false;
};
AddressLimit address_limit();

/// A path that starts this same program again, even after its file was replaced.
std::string own_executable();
std::string utc_now();
/// Keeps this thread to those of the CPUs in a list such as "0-15,32-47" that it may use, if there
/// are any.
void run_on_cpus(const std::string& list);
/// The kernel's messages, one to a line, without their prefixes.
Observed<std::string> kernel_messages();

}  // namespace doctor::os
