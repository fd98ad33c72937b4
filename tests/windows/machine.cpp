#include "windows/machine.hpp"

#include <filesystem>

#include "formats/bytes.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "os/streams.hpp"

namespace doctor::testing {
namespace {

const std::string device_key =
    R"(HKLM\SYSTEM\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_2330&SUBSYS_16C110DE&REV_A1)";
const std::string driver_name = R"({4d36e968-e325-11ce-bfc1-08002be10318}\0007)";
const std::string driver_key = R"(HKLM\SYSTEM\CurrentControlSet\Control\Class\)" + driver_name;

void set_value(const std::string& key, const std::string& name, const std::string& value) {
  run_reg({"add", key, "/v", name, "/d", value});
}

}  // namespace

void run_reg(const Strings& arguments) {
  Strings command{system32 + "\\reg.exe"};
  append(command, arguments);
  command.emplace_back("/f");
  run_program(command, os::Environment::of_this_process().variables);
}

std::string as_32_bit(std::string pe) {
  const std::size_t header = Bytes(pe, "PE file").u32(0x3c);
  return pe.replace(header + 4, 2, "\x4c\x01").replace(header + 24, 2, "\x0b\x01");
}

WindowsMachine::WindowsMachine()
    : variables{{"PATH", system32},
                {"SYSTEMROOT", "C:\\windows"},
                {"PROGRAMFILES", disk.folder("Program Files")},
                {"PROGRAMFILES(X86)", disk.folder("Program Files (x86)")},
                {"USERNAME", "zoe"},
                {"USERPROFILE", disk.folder("Users/zoe")},
                {"TEMP", disk.folder("Users/zoe/AppData/Local/Temp")}} {
  if (!os::Environment::of_this_process().is_set("DOCTOR_OWN_WINE")) {
    skip("needs the Wine prefix of ./dev windows");
  }
  for (const std::string name : {"nvcuda.dll", "nvml.dll"}) {
    os::replace_file(path::join(system32, name),
                     file_text(build_path("tests/fakes/driver/" + name)));
  }
  std::filesystem::create_directory("C:/windows/syswow64");
  std::filesystem::remove("C:/windows/syswow64/nvcuda.dll");
  set_adapter("NVIDIA", "32.0.15.8088");
}

void WindowsMachine::set_adapter(const std::string& provider, const std::string& version) const {
  set_value(device_key + "\\4&1", "Driver", driver_name);
  set_value(device_key + "\\4&1", "LocationInformation",
            R"(@System32\drivers\pci.sys,#65536;PCI bus %1, device %2, function %3;(59,0,0))");
  set_value(driver_key, "ProviderName", provider);
  set_value(driver_key, "DriverVersion", version);
}

void WindowsMachine::remove_adapter() const {
  for (const std::string& key : {device_key, driver_key}) run_reg({"delete", key});
}

void WindowsMachine::remove_driver_library() const {
  std::filesystem::remove(system32 + "\\nvcuda.dll");
}

std::string WindowsMachine::program(const std::string& relative) const {
  return disk.file(relative, file_text(build_path("tests/fakes/fake_tool.exe")));
}

void WindowsMachine::put_on_path(const std::string& folder) {
  variables["PATH"] = folder + ";" + variables["PATH"];
}

std::string WindowsMachine::install_toolkit(const std::string& root) const {
  program(root + "/bin/nvcc.exe");
  for (const std::string& part :
       words_of("bin/cudafe++.exe bin/ptxas.exe bin/fatbinary.exe bin/nvlink.exe nvvm/bin/cicc.exe "
                "include/cuda_runtime.h "
                "nvvm/libdevice/libdevice.10.bc lib/x64/cudart_static.lib lib/x64/cudadevrt.lib")) {
    disk.file(path::join(root, part), "");
  }
  disk.file(root + "/include/cuda_runtime_api.h", "#define CUDART_VERSION  12060\r\n");
  disk.file(root + "/include/crt/host_config.h", "#if _MSC_VER < 1910 || _MSC_VER >= 1950\r\n");
  return disk.folder(root);
}

std::string WindowsMachine::install_toolkit() {
  variables["CUDA_PATH"] = install_toolkit("Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.6");
  put_on_path(variables["CUDA_PATH"] + "\\bin");
  return variables["CUDA_PATH"];
}

std::string WindowsMachine::install_studio(const std::string& root, const std::string& toolset,
                                           const std::string& targets) const {
  const std::string installer = "Program Files (x86)/Microsoft Visual Studio/Installer/";
  program(installer + "vswhere.exe");
  const std::string listed = file_text(path::join(disk.path(), installer + "instances.txt"));
  if (!contains(listed, disk.folder(root))) {
    disk.file(installer + "instances.txt",
              formatted("{}instanceId: 1\ninstallationPath: {}\ndisplayName: Visual Studio {}\n\n",
                        listed, disk.folder(root), path::name(root)));
  }
  disk.file("Program Files (x86)/Windows Kits/10/Include/10.0.22621.0/ucrt/corecrt.h", "");
  disk.folder(root + "/MSBuild/Microsoft/VC/v170/BuildCustomizations");
  std::string folder;
  for (const std::string& target : words_of(targets)) {
    folder = path::parent(program(
        formatted("{0}/VC/Tools/MSVC/{1}.33130/bin/Host{2}/{2}/cl.exe", root, toolset, target)));
    // The last toolset installed is the one that the script takes when it is told of none.
    disk.file(
        formatted("{}/VC/Auxiliary/Build/vcvars{}.bat", root, target == "x64" ? "64" : "32"),
        formatted(
            "@set VCToolsVersion={0}.33130\r\n@if not \"%2\"==\"\" set VCToolsVersion=%2.33130\r\n"
            "@set \"INCLUDE={1}\\%VCToolsVersion%\\include\"\r\n"
            "@set \"PATH={1}\\%VCToolsVersion%\\bin\\Host{2}\\{2};%PATH%\"\r\n",
            toolset, disk.folder(root + "/VC/Tools/MSVC"), target));
  }
  return folder;
}

Report WindowsMachine::check(const Strings& arguments) const {
  return checked(arguments, variables);
}

Outcome WindowsMachine::in_cmd(const Strings& lines, const std::string& arguments) const {
  const std::string script = disk.file(
      "paste.bat",
      formatted("@echo off\r\n{}\r\n\"{}\" {}\r\n", join(lines, "\r\n"), doctor_path(), arguments));
  return run_program({system32 + "\\cmd.exe", "/c", script}, variables);
}

void WindowsMachine::save(const std::string& name) const {
  std::filesystem::create_directories(build_path("reports"));
  const std::string json = run_doctor({"--json"}, variables).output;
  CHECK_LACKS(json, "zoe");
  os::replace_file(build_path("reports/" + name + ".json"), json);
}

}  // namespace doctor::testing
