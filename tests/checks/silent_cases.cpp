#include "checks/cases.hpp"

namespace doctor::testing {

std::vector<Case> silent_cases() {
  return {
      {"a healthy machine", "", [](World&) {}},
      {"no nvcc, where only prebuilt packages run", "", [](World& w) { w.no_toolkit(); }},
      {"CUDA_HOME of a runtime image", "",
       [](World& w) {
         w.no_toolkit();
         w.edit<Toolkits>().settings = {{"CUDA_HOME", "/cuda", HomeTarget::runtime}};
       }},
      {"a toolkit older than the driver", "",
       [](World& w) {
         w.toolkit_is({12, 4});
       }},
      {"a toolkit newer than the tables", "",
       [](World& w) {
         w.toolkit_is({14, 1});
         w.edit<DriverApi>().cuda_version = Version{14, 1};
       }},
      {"other toolkits beside the active one", "",
       [](World& w) {
         w.edit<Toolkits>().all.push_back(
             {"/opt/cuda-11", "/opt/cuda-11/bin/nvcc", {{FoundBy::path}}, {}, Version{11, 8}});
       }},
      {"CUDA_HOME unset", "", [](World& w) { w.edit<Toolkits>().settings.clear(); }},
      {"CUDA_HOME that can't be read", "",
       [](World& w) {
         w.edit<Toolkits>().settings = {{"CUDA_HOME", "/closed", HomeTarget::unreadable}};
       }},
      {"a 32-bit library beside the 64-bit one", "",
       [](World& w) {
         auto& files = w.edit<DriverLibrary>().versioned.files;
         files.insert(files.begin(), {.path = "/lib32/libcuda.so.1",
                                      .state = LibraryState::other_cpu,
                                      .kind = {32, "x86"}});
       }},
      {"a compat library that works", "",
       [](World& w) { w.library_in_front("/cuda/compat", "595.45.04"); }},
      {"no GPU in the PCI list", "",
       [](World& w) {
         w.no_module();
         w.edit<PciBus>().gpus.clear();
         w.edit<Platform>().wsl = 2;
       }},
      {"a Jetson", "",
       [](World& w) {
         w.no_module();
         w.lose<PciBus>(Reason::absent);
         w.edit<Platform>().tegra = true;
       }},
      {"a container without /proc/driver, dmesg or NVML", "",
       [](World& w) {
         w.edit<Platform>().container = Container::docker;
         w.edit<KernelModule>() = {};
         w.lose<KernelLog>(Reason::denied);
         w.lose<GpuStatus>(Reason::absent);
       }},
      {"/dev and /sys that can't be read", "",
       [](World& w) {
         w.lose<PciBus>(Reason::denied);
         w.lose<DeviceNodes>(Reason::denied);
       }},
      {"a second GPU kept for a virtual machine", "",
       [](World& w) {
         w.edit<PciBus>().gpus.push_back({"0000:5e:00.0", 0x2330, "vfio-pci"});
       }},
      {"no fabric manager without NVSwitch", "",
       [](World& w) { w.edit<DriverInstall>().fabric_manager_running = false; }},
      {"NVML's not supported", "",
       [](World& w) {
         w.edit<GpuStatus>() = {CallFailure{.call = "nvmlInit_v2", .code = 3}, {{}}};
       }},
      {"an Xid from before the last reset", "",
       [](World& w) { w.log("NVRM: Xid (PCI:0000:3b:00): 48, DBE"); }},
      {"an application's Xid beside another fault", "device-busy",
       [](World& w) {
         w.log("NVRM: Xid (PCI:0000:3b:00): 31, pid=4");
         w.kernel_fails("cuDevicePrimaryCtxRetain", 46);
       }},
      {"a slow start", "", [](World& w) { w.facts.slot(fact_id<DriverApi>).duration_ms = 20'000; }},
      {"a limit that is large enough", "",
       [](World& w) { w.edit<Session>().address_limit = 1ULL << 46; }},
      {"a list that goes wrong after a good GPU", "",
       [](World& w) { w.set("CUDA_VISIBLE_DEVICES", "0,7"); }},
      {"a compiler past the limit that builds", "",
       [](World& w) {
         w.edit<HostCompiler>().compiler.value().version = {16, 1};
       }},
      {"a 32-bit compiler program that makes 64-bit code", "",
       [](World& w) {
         w.edit<HostCompiler>().compiler.value().kind = {32, "x86"};
       }},
      {"names in torch's list", "",
       [](World& w) {
         w.set("TORCH_CUDA_ARCH_LIST", "Hopper 9.0a");
         w.set("CUDAARCHS", "native;90-real");
       }},
      {"an older driver without newer attributes", "",
       [](World& w) {
         w.toolkit_is({12, 0});
         w.edit<DriverApi>().cuda_version = Version{12, 1};
         w.edit<DriverApi>().devices[0].attribute_errors.push_back({128, 1});
       }},
  };
}

}  // namespace doctor::testing
