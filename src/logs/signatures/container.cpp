#include "logs/signatures/signature.hpp"

namespace doctor::logs::signatures {

std::span<const Signature> container_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "could not select device driver|unknown or invalid runtime name: nvidia|Unknown "
               "runtime specified nvidia|unresolvable CDI devices|no known GPU vendor found|no "
               "runtime for \"nvidia\" is configured",
       .causes = {container_no_gpu},
       .weight = decisive,
       .summary = "the container runtime is not set up to hand over GPUs",
       .fix = "Install the NVIDIA Container Toolkit on the host, and register it with the runtime. "
              "Podman needs 'nvidia-ctk cdi generate' instead.",
       .command =
           "sudo nvidia-ctk runtime configure --runtime=docker\nsudo systemctl restart docker"},
      {.says = "nvidia-container-runtime|nvidia-container-toolkit|nvidia-container-cli",
       .with = "executable file not found|nvidia-container-runtime: no such file|runtime-hook: no "
               "such file",
       .causes = {container_no_gpu},
       .summary = "the NVIDIA Container Toolkit is missing on the host"},
      {.says = "NVIDIA Driver was not detected|Could not find any nv files on this host|Could not "
               "find any nv libraries on this host|exec: \"nvidia-smi\": executable file not found",
       .causes = {container_no_gpu},
       .weight = decisive,
       .summary = "the container was started without GPUs",
       .fix = "Start it with GPUs: --gpus all for Docker, --device nvidia.com/gpu=all for Podman, "
              "--nv for Apptainer."},
      {.says = "unsatisfied condition: cuda",
       .causes = {driver_too_old},
       .weight = decisive,
       .summary = "the image needs a newer driver than the host has",
       .fix = "Upgrade the host's driver, or use an image of a CUDA version that it supports."},
      {.says = "nvidia-container-cli",
       .with = "libnvidia-ml.so&load library failed|cannot open",
       .causes = {driver_not_installed, driver_library_missing, container_no_gpu},
       .summary = "the container's host has no driver library to hand over"},
      {.says = "nvidia-container-cli",
       .with = "unknown device",
       .causes = {devices_hidden, container_no_gpu},
       .summary = "the container asks for a GPU that the host does not have"},
      {.says = "nvidia-container-cli",
       .with = "driver error|driver rpc error|no adapters were found",
       .causes = {kernel_module_not_loaded, driver_not_installed, container_no_gpu},
       .weight = symptom,
       .summary = "the driver does not work on the container's host"},
      {.says = "nvidia-container-cli|nvidia-container-runtime-hook|nvidia-cdi-hook",
       .with = " error ",
       .causes = {container_no_gpu},
       .weight = consequence,
       .summary = "the GPUs could not be handed to the container"},
      {.says = "Failed to initialize NVML: Unknown Error|NVMLError_Unknown|NVML_ERROR_UNKNOWN|nvml "
               "error: unknown error",
       .causes = {container_lost_gpu},
       .summary = "the container has lost access to its GPUs"},
      {.says = "shared memory segment|Unexpected bus error encountered in worker|insufficient "
               "shared memory|out of shared memory|/dev/shm|posix_fallocate failed|unable to write "
               "to file </torch_|unable to allocate shared memory(shm)",
       .with = "error|failed|No space left|insufficient|unable to|out of shared memory",
       .unless = "Permission denied|No such file|max_locks_per_transaction|PostgreSQL",
       .nearby = "nccl|torch|DataLoader|worker|cuda|gpu|vllm",
       .causes = {shared_memory_too_small},
       .summary = "/dev/shm is too small for the program"},
      {.says = "Requested node configuration is not available|Invalid generic resource (gres) "
               "specification",
       .nearby = "gpu|gres",
       .causes = {no_gpu},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "the scheduler has no such GPUs in this partition",
       .fix = "Ask for a partition and a GPU type that exist.",
       .command = "sinfo -o '%P %G'"},
      {.says = "Insufficient nvidia.com/gpu",
       .causes = {device_busy, container_no_gpu},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "no node of the cluster offers a free GPU"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
