#include "logs/signatures/signature.hpp"
#include "util/format.hpp"

namespace doctor::logs::signatures {
namespace {

bool read_module_versions(const LogLine& log, Match& match) {
  const std::string_view library =
      log.surroundings.number_after("client has the version|NVML library version");
  const std::string_view loaded =
      log.surroundings.number_after("module has the version|kernel version");
  if (!library.empty()) match.summary += formatted(": the library is {}", library);
  if (!library.empty() && !loaded.empty()) match.summary += formatted(", the module {}", loaded);
  return true;
}

bool read_kernel_release(const LogLine& log, Match& match) {
  const std::string_view release =
      file_name(log.line.name_after("not found in directory|for kernel"));
  if (release.empty() || !is_digit(release.front())) return true;
  match.summary += formatted(" ({})", release);
  match.fix(
      formatted("Install the headers of kernel {}, then build the module and load it.", release),
      {formatted("sudo dkms autoinstall -k {}", release), "sudo modprobe nvidia"});
  return true;
}

}  // namespace

std::span<const Signature> kernel_module_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "NVRM: API mismatch|Driver/library version "
               "mismatch|LIB_RM_VERSION_MISMATCH|LibRmVersionMismatch|does not match DSO "
               "version|RM has detected an NVML/RM version mismatch|NVIDIA kernel module has "
               "version|kernel module version does not match",
       .causes = {driver_kernel_mismatch},
       .weight = decisive,
       .summary = "the driver library and the kernel module are of different versions",
       .read = read_module_versions},
      {.says = "Key was rejected by service|Required key not available|Loading of unsigned module "
               "is rejected|unsigned module loading is restricted|Loading of module with "
               "unavailable key is rejected",
       .nearby = "nvidia|Lockdown: modprobe",
       .causes = {kernel_module_rejected},
       .weight = decisive,
       .summary = "Secure Boot refuses the unsigned kernel module",
       .fix = "Enrol the key that signed the module, or install your distribution's signed one. "
              "This shows whether Secure Boot is on.",
       .command = "mokutil --sb-state"},
      {.says =
           "requires use of the NVIDIA open kernel modules|not supported by open nvidia.ko|does "
           "not include the required GPU System Processor|supported through the NVIDIA|Legacy "
           "drivers. Please visit|is not supported by the NVIDIA|driver will ignore this GPU",
       .nearby = "NVRM|installer|legacy",
       .causes = {kernel_module_rejected},
       .weight = decisive,
       .summary = "the kernel module is of the wrong flavour or branch for this GPU"},
      {.says = "installed in this system is|is not supported by",
       .with = "NVRM",
       .nearby = "not supported",
       .causes = {kernel_module_rejected},
       .summary = "the kernel module does not support this GPU"},
      {.says = "NVIDIA probe routine was not called|Nouveau kernel driver is currently in "
               "use|Kernel driver in use: nouveau|already bound to nouveau|already bound to "
               "vfio|obtained ownership of the NVIDIA device",
       .causes = {nouveau_loaded},
       .weight = decisive,
       .summary = "another driver, such as nouveau, holds the GPU"},
      {.says = "Kernel driver in use: vfio-pci",
       .nearby = "nvidia",
       .causes = {nouveau_loaded},
       .summary = "vfio holds the GPU for a virtual machine"},
      {.says = "nvidia-uvm",
       .with = "could not insert|not found|No such file|cannot access|failed|unable to|Unknown "
               "symbol|Input/output error|missing|does not exist",
       .unless = "verification failed|Loaded the UVM",
       .causes = {uvm_unavailable},
       .summary = "the nvidia-uvm module or its device file is not available"},
      {.says = "Module nvidia not found|Module nvidia-drm not found|Module nvidia-modeset not "
               "found|dkms autoinstall on|Error! One or more modules failed to install|Module "
               "nvidia-current not found|could not find module by name='nvidia|Failed to find "
               "module 'nvidia|Bad return status for module build|bad exit status: |Your kernel "
               "headers for kernel|Unable to find the kernel source tree|kernel header files "
               "not|error occurred while performing the step: Building kernel modules|Module build "
               "for kernel|Module build for the currently running kernel was skipped|Failed to "
               "build the NVIDIA kernel module",
       .unless = "succeeded",
       .nearby = "nvidia",
       .causes = {kernel_module_not_loaded, driver_not_installed},
       .summary = "NVIDIA's kernel module is not built for the running kernel",
       .read = read_kernel_release},
      {.says = "could not insert 'nvidia",
       .with = "Operation not permitted",
       .causes = {kernel_module_rejected},
       .summary = "the kernel refuses NVIDIA's module"},
      {.says = "could not insert 'nvidia",
       .with = "No such device",
       .causes = {nouveau_loaded, kernel_module_rejected, no_gpu},
       .weight = symptom,
       .summary = "the kernel module finds no GPU that it can take"},
      {.says = "could not insert 'nvidia|nvidia.ko: Invalid module format|nvidia: version "
               "magic|nvidia: disagrees about version|nvidia: Unknown symbol|Unable to load the "
               "kernel module 'nvidia|Failed to load the NVIDIA kernel module|Failed to initialize "
               "the NVIDIA kernel module",
       .causes = {kernel_module_not_loaded, kernel_module_rejected},
       .weight = symptom,
       .summary = "NVIDIA's kernel module does not load into this kernel"},
      {.says = "NVRM: No NVIDIA GPU found|NVRM: No NVIDIA graphics adapter found|do not appear to "
               "have an NVIDIA GPU",
       .causes = {no_gpu},
       .summary = "the driver finds no NVIDIA GPU in the machine"},
      {.says = "fabric manager|nv-fabricmanager",
       .with = "failed|don't match|does not match|not running|inactive (dead)|not compatible|not "
               "started",
       .unless_nearby = "NV_WARN_NOTHING_TO_DO",
       .causes = {fabric_manager_down},
       .summary = "the fabric manager is stopped, or not of the driver's version"},
      {.says = "Active: failed|Active: inactive",
       .nearby = "nvidia-fabricmanager.service",
       .unless_nearby = "NV_WARN_NOTHING_TO_DO",
       .causes = {fabric_manager_down},
       .weight = symptom,
       .summary = "the fabric manager is stopped"},
      {.says = "Failed to query NVIDIA devices",
       .causes = {kernel_module_not_loaded, device_permission_denied, no_gpu},
       .weight = symptom,
       .summary = "the GPU's device files are missing, or closed to this user"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
