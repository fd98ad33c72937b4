#include "knowledge/releases.hpp"
#include "logs/signatures/signature.hpp"
#include "util/format.hpp"

namespace doctor::logs::signatures {
namespace {

bool read_driver_version(const LogLine& log, Match& match) {
  const auto number = leading_int(log.line.number_after("found version"));
  if (!number || *number < 1000) return true;
  const Version cuda = Version::from_cuda(*number);
  match.summary += formatted(": it supports CUDA {}", cuda);
  match.fix(formatted("Upgrade the driver; or, without root, install a build for CUDA {} or older.",
                      cuda));
  return true;
}

bool read_gpu_architecture(const LogLine& log, Match& match) {
  const std::string_view written = log.line.number_after("capability sm_|capability");
  const auto sm = leading_int(replace_all(written, ".", ""));
  const knowledge::Architecture* gpu = sm ? knowledge::architecture(*sm) : nullptr;
  if (gpu == nullptr) return true;
  match.summary += formatted(" (sm_{}, {})", gpu->sm, gpu->family);
  match.fix(
      gpu->retired()
          ? formatted(
                "Install an older build that still covers sm_{}. CUDA {} is the last that can.",
                gpu->sm, gpu->last_toolkit)
          : formatted("Install a build that covers sm_{}, which takes CUDA {} or later.", gpu->sm,
                      gpu->first_toolkit));
  return true;
}

bool read_ptx_versions(const LogLine& log, Match& match) {
  const auto given = Version::parse(log.line.number_after("Unsupported .version"));
  const auto known = Version::parse(log.line.number_after("current version is"));
  // The driver's own assembler calls its input so; ptxas names a file.
  if (log.line.has("application ptx input") ||
      log.surroundings.has("UNSUPPORTED_PTX_VERSION|cuLinkAddData|cuModuleLoad"))
    match.means(Weight::decisive, {Cause::ptx_too_new}, "the PTX is newer than the driver");
  const auto made_by = given ? knowledge::cuda_of_ptx(*given) : std::nullopt;
  const auto read_by = known ? knowledge::cuda_of_ptx(*known) : std::nullopt;
  if (made_by && read_by)
    match.summary += formatted(": made by CUDA {}, read by CUDA {}", *made_by, *read_by);
  return true;
}

// Link commands name the stub too, and rightly.
bool read_ldd_line(const LogLine& log, Match& /*match*/) {
  return contains(log.line.text(), "libcuda.so.1 => ") && contains(log.line.text(), "(0x");
}

}  // namespace

std::span<const Signature> driver_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "stub version of nvidia|always run with libnvidia-ml.so that is installed "
               "with|libcuda.so is a stub|stub libcuda",
       .causes = {driver_stub_loaded},
       .weight = decisive,
       .summary = "the program loaded a link-time stub, not the driver"},
      {.says = "stubs/libcuda.so",
       .causes = {driver_stub_loaded},
       .summary = "the loader takes the driver from the toolkit's stubs folder",
       .read = read_ldd_line},
      {.says = "Function \"cuInit\" not found|undefined symbol: cuInit |Failed to dlsym cuInit",
       .unless = "ImportError|symbol lookup error|ld.lld|ld: ",
       .causes = {driver_stub_loaded, driver_library_missing, driver_symbol_missing},
       .summary = "what was loaded as the driver has no cuInit"},
      {.says = "couldn't communicate with the NVIDIA driver|Driver Not Loaded|NVIDIA driver is not "
               "loaded",
       .nearby = "nvidia|nvml|cuda|gpu",
       .causes = {kernel_module_not_loaded, driver_not_installed, kernel_module_rejected,
                  nouveau_loaded},
       .summary = "NVIDIA's kernel module is not running"},
      {.says = "kernel driver does not appear to be running|/proc/driver/nvidia/version does not "
               "exist|no NVIDIA GPU device is present",
       .causes = {no_gpu, kernel_module_not_loaded, container_no_gpu},
       .summary = "no NVIDIA driver is running where the program ran"},
      {.says = "Found no NVIDIA driver",
       .causes = {driver_not_installed, driver_library_missing, container_no_gpu, no_gpu},
       .weight = symptom,
       .summary = "the program found no driver"},
      {.says = "nvidia-smi: command not found|nvidia-smi: not found|Command 'nvidia-smi' not "
               "found|command not found: nvidia-smi|'nvidia-smi' is not recognized|No such file or "
               "directory: 'nvidia-smi'",
       .causes = {driver_not_installed, container_no_gpu, no_gpu},
       .weight = consequence,
       .summary = "nvidia-smi, which comes with the driver, is not there"},
      {.says = "CUDA driver library cannot be found|libcuda.so cannot found|NVML Shared Library "
               "Not Found|NVML_ERROR_LIBRARY_NOT_FOUND|NVMLError_LibraryNotFound|couldn't find "
               "libnvidia-ml.so|CUDA driver not found|is an NVIDIA driver library and can "
               "only|CUDA.framework/Versions/A/CUDA|Could not load the CUDA driver|Failed to load "
               "CUDA driver|Unable to load cuda driver|Cannot find the CUDA driver|cuda driver "
               "can't be loaded",
       .unless = "compatibility version",
       .causes = {driver_library_missing, driver_not_installed, container_no_gpu},
       .summary = "the driver library was not found"},
      {.says = "driver on your system is too old|CUDA driver is too old|Driver does not support "
               "the required nvenc|requires a newer driver|Insufficient driver version|NVIDIA "
               "driver is too old|minimum required Nvidia driver|requires NVIDIA Driver Release",
       .unless_nearby =
           "Forward Compatibility mode ENABLED|Minor Version Compatibility mode ENABLED",
       .causes = {driver_too_old},
       .weight = decisive,
       .summary = "the driver is too old for the program",
       .read = read_driver_version},
      {.says = "NVML_ERROR_FUNCTION_NOT_FOUND|NVMLError_FunctionNotFound|NVML: Function Not Found",
       .causes = {driver_symbol_missing, driver_too_old},
       .summary = "the driver lacks a function that the program calls"},
      {.says = "Insufficient Permissions|NVML_ERROR_NO_PERMISSION|NVMLError_NoPermission",
       .with = "nvml|nvidia",
       .causes = {device_permission_denied},
       .summary = "this user may not open the GPU's device files"},
      {.says = "/dev/nvidia|NvRmMemInitNvmap failed|/dev/nvhost|/dev/nvmap",
       .with = "Permission denied|EACCES|Operation not permitted|EPERM",
       .causes = {device_permission_denied},
       .weight = decisive,
       .summary = "this user may not open the GPU's device files",
       .fix = "Join the group that owns them, and log in again. This shows the group.",
       .command = "ls -l /dev/nvidia*"},
      {.says = "GPU access blocked by the operating system",
       .causes = {device_permission_denied, container_no_gpu},
       .summary = "the operating system blocks access to the GPU"},
      {.says = "/dev/nvidiactl|/dev/nvidia0",
       .with = "No such file|ENOENT|does not exist",
       .causes = {kernel_module_not_loaded, container_no_gpu, no_gpu},
       .weight = symptom,
       .summary = "the GPU's device files are missing"},
      {.says = "No devices were found|No devices found",
       .nearby = "nvidia",
       .causes = {no_gpu, devices_hidden, gpu_hardware_fault, kernel_module_rejected},
       .weight = symptom,
       .summary = "the driver runs, but shows no GPU"},
      {.says =
           "No CUDA GPUs are available|No visible GPU devices|no CUDA devices found|No CUDA device "
           "found|No CUDA devices available|no CUDA-enabled device|no devices supporting CUDA|no "
           "device supporting CUDA|no available device(s) that support CUDA|no GPUs found|no "
           "compatible GPUs were discovered|No CUDA capable GPU|No CUDA-capable GPU|no usable CUDA "
           "device|No supported gpu backend found|Detected 0 CUDA Capable|found 0 CUDA devices",
       .causes = {devices_hidden, no_gpu, container_no_gpu},
       .weight = symptom,
       .summary = "the program sees no GPU"},
      {.says = "no GPU was detected|no NVIDIA GPU was detected|Cannot find valid GPU for "
               "'-arch=native'|No NVIDIA GPU detected",
       .unless = "warning",
       .causes = {no_gpu, devices_hidden, container_no_gpu},
       .weight = symptom,
       .summary = "the build asks for the architecture of a GPU, and sees none",
       .fix =
           "Name the architectures in place of 'native', or build on a machine that has the GPU."},
      {.says = "CUDA_VISIBLE_DEVICES is set to an empty|CUDA_VISIBLE_DEVICES is set to "
               "-1|CUDA_VISIBLE_DEVICES is set to empty|CUDA_VISIBLE_DEVICES=NoDevFiles|Invalid "
               "CUDA_VISIBLE_DEVICES|is not visible (CUDA_VISIBLE_DEVICES|CUDA_VISIBLE_DEVICES is "
               "empty",
       .causes = {devices_hidden},
       .summary = "CUDA_VISIBLE_DEVICES hides every GPU"},
      {.says =
           "but torch.cuda.device_count() is|device >= 0 && device < num_gpus|Invalid device id",
       .nearby = "cuda",
       .causes = {devices_hidden},
       .weight = consequence,
       .summary = "the program asks for a GPU that it can't see"},
      {.says = "CUDA unknown error - this may be due to",
       .causes = {uvm_unavailable, driver_error_unknown, gpu_hardware_fault},
       .weight = symptom,
       .summary = "the driver fails to start and does not say why"},
      {.says = "CUDA driver initialization failed",
       .causes = {init_before_fork, driver_error_unknown, no_gpu},
       .weight = consequence,
       .summary = "the driver could not be initialised in this process"},
      {.says =
           "Compute Mode Prohibited|No MIG devices found|couldn't create a context on any "
           "of|wasn't able to create a context on any|is less than desired GPU memory utilization",
       .causes = {device_busy},
       .weight = symptom,
       .summary = "the GPU takes no further program"},
      {.says = "is not compatible with the current PyTorch installation|PyTorch no longer supports "
               "this GPU|which is of cuda capability|which is of compute capability|cuda "
               "capability supported by this|was not compiled with support for this GPU|has no "
               "device code compatible with CUDA arch|does not contain code for this GPU|Ignoring "
               "visible gpu device|Target GPU SM|is not supported by this TensorRT release",
       .unless = "core count",
       .causes = {no_kernel_image},
       .weight = decisive,
       .summary = "the program has no code for this GPU",
       .read = read_gpu_architecture},
      {.says = "not built with CUDA kernel binaries compatible",
       .causes = {no_kernel_image},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "the program has only PTX for this GPU, and starts slowly",
       .read = read_gpu_architecture},
      {.says = "Unsupported .version",
       .causes = {toolkit_mixed, ptx_too_new},
       .weight = decisive,
       .summary = "ptxas is older than the compiler that made its input",
       .read = read_ptx_versions},
      {.says = "Cannot re-initialize CUDA in forked|CUDA initialized before forking|initialized "
               "before fork",
       .causes = {init_before_fork},
       .weight = decisive,
       .summary = "CUDA was started, and then the process forked"},
      {.says = "context stack was not empty|no currently active context|cannot pop non-current "
               "context|in out-of-thread context could not be cleaned up|cannot activate "
               "out-of-thread context|cannot activate dead context",
       .causes = {context_misuse},
       .weight = consequence,
       .summary = "a context was used outside its thread or its life"},
      {.says = "No CUDA runtime is found, using CUDA_HOME",
       .nearby = "IndexError|_get_cuda_arch_flags",
       .causes = {no_gpu, devices_hidden, framework_cpu_build},
       .weight = consequence,
       .summary = "the build asks for the architecture of a GPU, and sees none",
       .fix = "Name the architectures in TORCH_CUDA_ARCH_LIST, or build on a machine that has the "
              "GPU."},
      {.says = "Can't initialize NVML",
       .causes = {container_lost_gpu, kernel_module_not_loaded, driver_kernel_mismatch},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "the program could not reach the driver's management library"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
