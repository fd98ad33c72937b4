#include <filesystem>

#include "model/facts/all.hpp"
#include "windows/machine.hpp"

namespace doctor::testing {
namespace {

// The first fix must have been tried, and must work as pasted into cmd.
void check_fixed_by(const WindowsMachine& machine, const std::string& cause,
                    std::string_view command) {
  const Report report = machine.in_cmd({}).report();
  REQUIRE(faults(report) == cause);
  const Fix& fix = report.findings.at(0).fixes.at(0);
  CHECK(fix.verified);
  CHECK_CONTAINS(join(fix.commands, "\n"), command);
  CHECK_LACKS(all_text(report.findings.at(0)), "setx");
  CHECK(faults(machine.in_cmd(fix.commands).report()).empty());
}

void check_needs_install(const WindowsMachine& machine, const std::string& cause,
                         const Strings& mentions) {
  const Report report = machine.check();
  REQUIRE(faults(report) == cause);
  CHECK(!report.findings.at(0).fixes.at(0).verified);
  for (const std::string& text : mentions) CHECK_CONTAINS(all_text(report.findings.at(0)), text);
}

TEST_CASE("Windows: cl.exe installed, but off PATH") {
  WindowsMachine machine;
  machine.install_toolkit();
  check_needs_install(machine, "host-compiler-missing",
                      {"winget install Microsoft.VisualStudio.2022.BuildTools"});
  machine.install_studio("My Tools/2022", "14.38", "x86 x64");
  check_fixed_by(machine, "host-compiler-missing", "vcvars64.bat");
  machine.save("cl-off-path");
}

TEST_CASE("Windows: a 64-bit Python with a 32-bit compiler") {
  WindowsMachine machine;
  machine.install_toolkit();
  machine.put_on_path(path::parent(machine.program("Python/python.exe")));
  const std::string cl = machine.install_studio("VS/2022", "14.38", "x86");
  const Strings mentions{"Python is 64-bit", "makes 32-bit x86 code", "VC.Tools.x86.x64"};
  check_needs_install(machine, "bitness-mismatch", mentions);
  machine.put_on_path(cl);
  check_needs_install(machine, "bitness-mismatch", mentions);
  machine.save("32-bit-compiler");
  machine.install_studio("VS/2022", "14.38", "x64");
  check_fixed_by(machine, "bitness-mismatch", "vcvars64.bat");
}

TEST_CASE("Windows: MinGW alone") {
  WindowsMachine machine;
  machine.install_toolkit();
  machine.put_on_path(path::parent(machine.program("msys64/mingw64/bin/g++.exe")));
  check_needs_install(machine, "host-compiler-unsupported", {"MinGW", "g++.exe", "winget install"});
  machine.save("mingw");
}

TEST_CASE("Windows: a Visual Studio that is too new for the toolkit") {
  WindowsMachine machine;
  machine.install_toolkit();
  const std::string cl = machine.install_studio("VS/18", "14.50", "x64");
  const Strings mentions{"_MSC_VER 1950", "1910 to 1949", "VisualStudio.2022.BuildTools",
                         "CUDA 13.2"};
  check_needs_install(machine, "host-compiler-unsupported", mentions);
  machine.put_on_path(cl);
  check_needs_install(machine, "host-compiler-unsupported", mentions);
  machine.install_studio("VS/18", "14.44", "x64");
  machine.install_studio("VS/18", "14.50", "x64");
  check_fixed_by(machine, "host-compiler-unsupported", "vcvars64.bat -vcvars_ver=14.44");
  machine.save("studio-too-new");
}

TEST_CASE("Windows: no SDK, and a temporary folder that nvcc can't take") {
  WindowsMachine machine;
  machine.install_toolkit();
  machine.put_on_path(machine.install_studio("VS/2022", "14.38", "x64"));
  machine.variables["TEMP"] = machine.disk.folder("with space");
  CHECK(faults(machine.check()).empty());
  machine.variables["TEMP"] = machine.disk.folder("Zo\u00eb \u4e34\u65f6");
  check_fixed_by(machine, "temp-dir-unusable", "set \"TEMP=");
  std::filesystem::remove_all(machine.disk.folder("Program Files (x86)/Windows Kits"));
  machine.variables["TEMP"] = machine.disk.folder("with space");
  check_needs_install(machine, "host-compiler-missing", {"Windows SDK is missing", "Windows11SDK"});
}

TEST_CASE("Windows: a toolkit that only the registry or a versioned variable knows of") {
  WindowsMachine machine;
  machine.put_on_path(machine.install_studio("VS/2022", "14.38", "x64"));
  const std::string root = machine.install_toolkit("R&D (gpu)/cuda");
  const std::string key = R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA\v12.6)";
  run_reg({"add", key, "/v", "InstallDir", "/d", root});
  check_fixed_by(machine, "nvcc-not-found", ";%PATH%");
  run_reg({"delete", key});
  machine.variables["CUDA_PATH_V12_6"] = root;
  CHECK(faults(machine.check()) == "nvcc-not-found");
  machine.put_on_path(root + "\\bin");
  machine.variables["CUDA_PATH"] = "C:\\gone\\v11.8";
  check_fixed_by(machine, "cuda-home-invalid", "CUDA_PATH=");
}

TEST_CASE("Windows: NVIDIA's real nvcc.exe and NVRTC") {
  const std::string root = lab_path("windows-toolkit/nvidia/cu13");
  WindowsMachine machine;
  machine.put_on_path(path::join(root, "bin"));
  const Report report = machine.check();
  CHECK(faults(report) == "host-compiler-missing");
  CHECK(status_of(report, "kernel.run-nvrtc") == CheckStatus::pass);
  CHECK(status_of(report, "toolkit.complete") == CheckStatus::pass);
  const Nvcc nvcc = report.record.facts.get<Nvcc>().value_or({});
  CHECK(nvcc.version == Version{13, 0});
  CHECK(nvcc.newest_msvc == 1949);
  CHECK_CONTAINS(report.record.facts.get<NvccBuild>()->result.output,
                 "Cannot find compiler 'cl.exe' in PATH");
}

}  // namespace
}  // namespace doctor::testing
