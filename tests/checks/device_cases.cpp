#include "checks/cases.hpp"

namespace doctor::testing {
namespace {

void in_docker_without_nodes(World& w, Container runtime) {
  w.no_library();
  w.edit<DeviceNodes>().nodes.clear();
  w.edit<Platform>().container = runtime;
}

void hides_devices(World& w, const std::string& value, int code = 100) {
  w.set("CUDA_VISIBLE_DEVICES", value);
  w.init_fails(code);
}

}  // namespace

std::vector<Case> device_cases() {
  return {
      {"an empty list",
       "devices-hidden",
       [](World& w) { hides_devices(w, ""); },
       {"unset CUDA_VISIBLE_DEVICES"}},
      {"a list that starts wrong",
       "devices-hidden",
       [](World& w) { hides_devices(w, "7,0"); },
       {"export CUDA_VISIBLE_DEVICES=0"}},
      {"a repeated GPU",
       "devices-hidden",
       [](World& w) { hides_devices(w, "0,0", 101); },
       {"twice"}},
      {"a job without GPUs",
       "devices-hidden",
       [](World& w) {
         hides_devices(w, "");
         w.set("SLURM_JOB_ID", "9");
       },
       {"--gpus=1"}},
      {"exclusive mode",
       "device-busy",
       [](World& w) {
         w.kernel_fails("cuDevicePrimaryCtxRetain", 46);
         w.edit<DriverApi>().devices[0].compute_mode = 3;
       },
       {"Exclusive"}},
      {"prohibited mode",
       "device-busy",
       [](World& w) {
         w.kernel_fails("cuDevicePrimaryCtxRetain", 46);
         w.edit<DriverApi>().devices[0].compute_mode = 2;
       },
       {"-c DEFAULT"}},
      {"full memory",
       "device-busy",
       [](World& w) { w.kernel_fails("cuDevicePrimaryCtxRetain", 2); },
       {"memory is full"}},
      {"MIG without an instance",
       "device-busy",
       [](World& w) {
         w.init_fails(100);
         w.edit<GpuStatus>().gpus = {{.mig_instances = 0}};
       },
       {"MIG"}},
      {"a dead MPS daemon",
       "device-busy",
       [](World& w) { w.init_fails(805); },
       {"nvidia-cuda-mps-control"}},
      {"another fabric manager",
       "fabric-manager-down",
       [](World& w) {
         w.init_fails(802);
         w.edit<PciBus>().nvswitches = 4;
         w.edit<DriverInstall>().packages = {{"nvidia-fabricmanager-570", "570.86.10-1"}};
       },
       {"570.86.10-1", "nvidia-fabricmanager-580=580."}},
      {"Docker without --gpus",
       "container-no-gpu",
       [](World& w) { in_docker_without_nodes(w, Container::docker); },
       {"--gpus all", "Outside"}},
      {"Podman",
       "container-no-gpu",
       [](World& w) { in_docker_without_nodes(w, Container::podman); },
       {"nvidia.com/gpu=all"}},
      {"a pod",
       "container-no-gpu",
       [](World& w) { in_docker_without_nodes(w, Container::kubernetes); },
       {"resources.limits"}},
      {"Apptainer without --nv",
       "container-no-gpu",
       [](World& w) {
         w.no_library();
         w.edit<Platform>().container = Container::apptainer;
       },
       {"--nv"}},
      {"a reloaded host",
       "container-lost-gpu",
       [](World& w) {
         w.init_fails(100);
         w.edit<Platform>().container = Container::docker;
         for (DeviceNode& node : w.edit<DeviceNodes>().nodes) node.access = NodeAccess::forbidden;
       },
       {"On the host"}},
      {"Xid 79",
       "gpu-hardware-fault",
       [](World& w) {
         w.init_fails(999);
         w.log("NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.");
       },
       {"Xid 79", "0000:3b:00.0"}},
      {"wrong results",
       "gpu-hardware-fault",
       [](World& w) { w.edit<PtxRuns>().runs[0].wrong = 3; },
       {"3 of 10007"}},
      {"an ECC error",
       "gpu-hardware-fault",
       [](World& w) { w.kernel_fails("cuCtxSynchronize", 214); },
       {"--gpu-reset"}},
      {"a soft limit",
       "address-space-limited",
       [](World& w) {
         w.init_fails(2);
         w.edit<Session>().address_limit = 1ULL << 33;
       },
       {"ulimit -v unlimited"}},
      {"AddressSanitizer",
       "address-space-limited",
       [](World& w) {
         w.init_fails(2);
         w.set("LD_PRELOAD", "libasan.so.8");
       },
       {"protect_shadow_gap=0"}},
      {"the JIT switched off",
       "ptx-jit-unavailable",
       [](World& w) {
         w.kernel_fails("cuModuleLoadData", 223);
         w.set("CUDA_DISABLE_PTX_JIT", "1");
       },
       {"unset CUDA_DISABLE_PTX_JIT"}},
      {"no JIT library",
       "ptx-jit-unavailable",
       [](World& w) { w.kernel_fails("cuModuleLoadData", 221); },
       {"libnvidia-ptxjitcompiler"}},
      {"a small /dev/shm is a note",
       "",
       [](World& w) {
         w.edit<Platform>().container = Container::docker;
         w.edit<SharedMemory>().bytes = 64 << 20;
       },
       {"shared-memory-too-small", "--shm-size"}},
  };
}

}  // namespace doctor::testing
