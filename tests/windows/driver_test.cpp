#include "os/files.hpp"
#include "os/streams.hpp"
#include "windows/machine.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("Windows: a healthy machine, checked and validated") {
  WindowsMachine machine;
  machine.install_toolkit();
  machine.put_on_path(machine.install_studio("VS/2022", "14.38", "x86 x64"));
  const Report report = machine.check();
  CHECK(faults(report).empty());
  CHECK(status_of(report, "kernel.run-nvcc") == CheckStatus::pass);
  const std::string text = run_doctor({"-v"}, machine.variables).output;
  for (const char* part :
       {"580.88", "MSVC 19.38, 64-bit", "WDDM, where Windows ends a kernel", "No CUDA"}) {
    CHECK_CONTAINS(text, part);
  }
  CHECK(os::real_files().list(machine.variables["TEMP"])->empty());
  machine.save("healthy");
  const Report node = run_doctor({"validate", "--json"}, machine.variables).report();
  CHECK(node.gpus.value().at(0).measurements.memory_copy_gb_s > 0);
  CHECK(faults(node).empty());
}

TEST_CASE("Windows: no nvcuda.dll") {
  const WindowsMachine machine;
  machine.remove_driver_library();
  CHECK(faults(machine.check()) == "driver-library-missing");
  CHECK_CONTAINS(all_text(machine.check().findings.at(0)), "nvcuda.dll");
  machine.save("no-nvcuda");
  machine.set_adapter("Microsoft", "10.0.22621.1");
  CHECK(faults(machine.check()) == "driver-not-installed");
  CHECK_CONTAINS(all_text(machine.check().findings.at(0)), "0000:3b:00.0");
  machine.remove_adapter();
  CHECK(faults(machine.check()) == "no-gpu");
}

TEST_CASE("Windows: a 32-bit nvcuda.dll is a fault only where it is the only one") {
  const WindowsMachine machine;
  const std::string narrow_one = as_32_bit(file_text(system32 + "\\nvcuda.dll"));
  os::replace_file(R"(C:\windows\syswow64\nvcuda.dll)", narrow_one);
  CHECK(faults(machine.check()).empty());
  machine.remove_driver_library();
  CHECK(faults(machine.check()) == "bitness-mismatch");
  os::replace_file(system32 + "\\nvcuda.dll", narrow_one);
  CHECK(faults(machine.check()) == "bitness-mismatch");
  os::replace_file(system32 + "\\nvcuda.dll", "half a download");
  CHECK(faults(machine.check()) == "driver-library-missing");
}

TEST_CASE("Windows: a driver that hangs or crashes is named, and leaves no process") {
  WindowsMachine machine;
  for (const auto& [fault, cause] : {std::pair{"cuInit:hang", "driver-hang"},
                                     {"cuInit:crash", "driver-crash"},
                                     {"dlopen:hang", "driver-hang"},
                                     {"cuLaunchKernel:crash", "driver-crash"},
                                     {"cuInit:noise", ""}}) {
    machine.variables["FAKE_FAULT"] = fault;
    const Report report = machine.check({"--quick", "--timeout", "5"});
    CHECK(faults(report) == cause);
    for (const Finding& finding : report.findings) CHECK_LACKS(all_text(finding), "sudo");
    // A DLL that a process has loaded can't be opened for writing.
    CHECK_NOTHROW(os::require_writable(system32 + "\\nvcuda.dll"));
  }
}

TEST_CASE("Windows: a fix to a variable, pasted into cmd") {
  WindowsMachine machine;
  machine.variables["CUDA_VISIBLE_DEVICES"] = "7";
  CHECK(machine.check().findings.at(0).fixes.at(0).commands.at(0).starts_with(
      "$env:CUDA_VISIBLE_DEVICES = "));
  CHECK(machine.in_cmd(split(machine.in_cmd({}, "env").output, '\n')).report().status ==
        ReportStatus::healthy);
}

}  // namespace
}  // namespace doctor::testing
