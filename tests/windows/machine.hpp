#pragma once

#include "support/support.hpp"

namespace doctor::testing {

/// A Windows machine with a GPU and its driver, to install things on. It writes to System32 and the
/// registry, so it exists only in the Wine prefix that `./dev windows` makes. Layouts follow
/// NVIDIA's and Microsoft's documentation.
class WindowsMachine {
 public:
  /// Elsewhere, it ends the test case as skipped.
  WindowsMachine();

  void set_adapter(const std::string& provider, const std::string& version) const;
  void remove_adapter() const;
  void remove_driver_library() const;
  /// Returns its root. Nothing points to it yet.
  std::string install_toolkit(const std::string& root) const;
  /// As NVIDIA's installer does: on PATH, and in CUDA_PATH.
  std::string install_toolkit();
  /// `targets` as in "x64 x86". Returns the folder of the last one's cl.exe.
  std::string install_studio(const std::string& root, const std::string& toolset,
                             const std::string& targets) const;
  std::string program(const std::string& relative) const;
  void put_on_path(const std::string& folder);

  Report check(const Strings& arguments = {}) const;
  /// Runs the doctor from a batch file, after these lines.
  Outcome in_cmd(const Strings& lines, const std::string& arguments = "--json --no-redact") const;
  /// Keeps the report in the build folder, for tests/scenarios/windows.
  void save(const std::string& name) const;

  TempDir disk;
  Variables variables;
};

inline const std::string system32 = R"(C:\windows\system32)";
void run_reg(const Strings& arguments);
/// The same file, with a header that says 32-bit x86.
std::string as_32_bit(std::string pe);

}  // namespace doctor::testing
