#include "knowledge/causes/catalogue.hpp"

namespace doctor::checks {

std::span<const CausePage> driver_pages() {
  static constexpr CausePage pages[] = {
      {Cause::no_gpu, "The machine has no NVIDIA GPU",
       "CUDA programs run only on NVIDIA GPUs. A cluster's login node, a virtual machine that was "
       "not given a GPU and "
       "every current Mac have none. Programs can still be built on such a machine, except on a "
       "Mac, where CUDA ended "
       "with 10.2.",
       "Run on a machine that has a GPU. On a cluster, ask the scheduler for one.",
       "srun --gpus=1 cuda-doctor"},
      {Cause::driver_not_installed, "There is a GPU, but no NVIDIA driver",
       "The driver is a kernel module and the library libcuda.so.1. Neither the CUDA toolkit nor a "
       "Python package "
       "brings it, so reinstalling those changes nothing.",
       "Install your distribution's NVIDIA driver package, in a branch that supports the GPU, and "
       "reboot to load its "
       "module. The doctor prints the command for this machine.",
       "cuda-doctor"},
      {Cause::driver_library_missing, "Programs cannot find the driver library",
       "Every CUDA program loads libcuda.so.1 (nvcuda.dll on Windows). The file is absent, "
       "damaged, or in a folder "
       "where the loader does not look. A few programs ask for the name libcuda.so, which some "
       "installations lack.",
       "Install the driver's libraries in the version of its kernel module, or add the folder that "
       "holds them to "
       "LD_LIBRARY_PATH. Never use the toolkit's stubs folder for that.",
       "cuda-doctor --quick"},
      {Cause::driver_stub_loaded, "Programs load a link-time stub, not the driver",
       "The toolkit's stubs folder holds an empty libcuda.so, so that programs can be linked on "
       "machines without a "
       "driver. Where that file is on the run-time library path it hides the real driver, and "
       "every call fails with "
       "error 34.",
       "Take the stubs folder off LD_LIBRARY_PATH. For linking, use LIBRARY_PATH or -L.",
       "eval \"$(cuda-doctor env)\""},
      {Cause::driver_link_library_missing, "The linker cannot find -lcuda",
       "libcuda.so comes with the driver, which login nodes and build containers lack. The toolkit "
       "has a stub to link "
       "against in its place.",
       "Offer the stubs folder to the linker only. Do not drop -lcuda, and do not put the stubs on "
       "LD_LIBRARY_PATH.",
       "export LIBRARY_PATH=\"$CUDA_HOME/lib64/stubs\""},
      {Cause::driver_kernel_mismatch, "The driver library and the kernel module differ",
       "The two halves of the driver must be of one version, or CUDA fails with error 803. They "
       "part when the driver "
       "is upgraded while the old module stays loaded, when the initrd still holds the old module, "
       "when a .run "
       "installer and packages are mixed, or when an old compat folder is on the library path.",
       "Take any compat folder off LD_LIBRARY_PATH. After an upgrade, reload the module or reboot, "
       "which loads the new "
       "one. The doctor tells these cases apart.",
       "cuda-doctor --quick"},
      {Cause::driver_too_old, "The driver is too old for this CUDA version",
       "A driver runs programs of its own major CUDA version and of older ones: CUDA 11 needs "
       "driver 450, CUDA 12 "
       "needs 525 and CUDA 13 needs 580. The CUDA runtime gives the same error, 35, where there is "
       "no driver at all.",
       "Upgrade the driver. Without root, use the newest toolkit or package that the driver "
       "supports.",
       "cuda-doctor"},
      {Cause::driver_symbol_missing, "The driver lacks a function or attribute that a program uses",
       "The program was built with headers newer than the driver, or it was never linked to the "
       "driver library, for "
       "instance because -lcuda was removed to get a build through.",
       "Upgrade the driver, or build again with a toolkit no newer than the driver and with "
       "-lcuda.",
       "cuda-doctor"},
      {Cause::driver_hang, "A driver call never returns",
       "The driver waits for a GPU or a lock that does not answer. The doctor calls it a hang when "
       "one call has taken "
       "over half of the time allowed for the whole run.",
       "Look for Xid lines in the kernel log. A stuck driver stays so until a reboot loads it "
       "again.",
       "sudo dmesg | grep -i -e NVRM -e Xid"},
      {Cause::driver_crash, "A driver call kills its process",
       "The driver library itself crashed. It may be damaged or half upgraded, or another library "
       "may be preloaded "
       "into it.",
       "Reinstall the driver, not the toolkit. If it still crashes, report it with these two "
       "files.",
       "cuda-doctor -o cuda-doctor.json\nsudo nvidia-bug-report.sh"},
      {Cause::driver_error_unknown, "The driver fails, and nothing seen explains it",
       "A driver call returned an error, and none of the known causes fits what the doctor could "
       "see. It names the "
       "call and the code, and does not guess.",
       "Attach these two reports to a ticket.",
       "cuda-doctor -o cuda-doctor.json\nsudo nvidia-bug-report.sh"},
      {Cause::kernel_module_not_loaded, "NVIDIA's kernel module is not loaded",
       "The module must be built for each kernel. After a kernel update it is missing where DKMS "
       "could not build it, "
       "usually for want of that kernel's headers. It can also be switched off in /etc/modprobe.d.",
       "Install the running kernel's headers, then build and load the module.",
       "sudo dkms autoinstall\nsudo modprobe nvidia"},
      {Cause::kernel_module_rejected, "The kernel or the GPU refuses the module",
       "Secure Boot loads only modules signed with an enrolled key. Apart from that, the open "
       "module needs a Turing or "
       "later GPU, Blackwell GPUs need the open module, and old GPUs need a legacy branch.",
       "Under Secure Boot, enrol the key that the module is signed with. Otherwise install the "
       "kind and branch of "
       "driver that supports the GPU.",
       "mokutil --sb-state\ncuda-doctor --quick"},
      {Cause::nouveau_loaded, "Another kernel driver holds the GPU",
       "Only one driver can have a GPU. nouveau, which has no CUDA, takes it at boot unless it is "
       "blacklisted; "
       "vfio-pci reserves it for a virtual machine.",
       "Blacklist nouveau, rebuild the initrd, and reboot so that NVIDIA's module gets the GPU "
       "first. The doctor "
       "prints the commands for this distribution.",
       "cuda-doctor --quick"},
      {Cause::uvm_unavailable, "The nvidia-uvm module is missing or stuck",
       "CUDA needs this second module and its file /dev/nvidia-uvm. nvidia-smi does not, and so "
       "looks healthy while "
       "CUDA fails with error 999. After a suspend the module can be loaded and yet stuck.",
       "Close the programs that use CUDA, and reload the module.",
       "sudo modprobe -r nvidia_uvm\nsudo modprobe nvidia_uvm"},
      {Cause::device_permission_denied, "This user may not open the GPU's device files",
       "Programs reach the GPU through /dev/nvidiactl, /dev/nvidia0 and /dev/nvidia-uvm. Their "
       "mode, their group or a "
       "device cgroup shuts this user out.",
       "Join the group that owns them, often video, and log in again.", "ls -l /dev/nvidiactl"},
      {Cause::devices_hidden, "The GPUs are hidden from this program",
       "CUDA_VISIBLE_DEVICES lists the GPUs that a program may see, by number from 0 or by UUID. A "
       "value that is "
       "empty, malformed, repeated or out of range leaves none. A Slurm job that asked for no GPU "
       "gets none either.",
       "Correct or unset the variable. In a job, leave it as the scheduler set it, and ask for a "
       "GPU.",
       "eval \"$(cuda-doctor env)\""},
      {Cause::device_busy, "The GPU cannot take another program",
       "It is in exclusive mode and in use, in prohibited mode, out of memory, in MIG mode without "
       "an instance, or "
       "behind an MPS daemon that has died. A GPU that is merely in use is not broken: the doctor "
       "reports it as not "
       "tested.",
       "See what holds the GPU. Wait for it, or use another.", "nvidia-smi"},
      {Cause::fabric_manager_down, "The NVSwitch fabric manager is not ready",
       "On machines with NVSwitch, CUDA fails with error 802 until the fabric manager has set up "
       "the links. It must be "
       "of exactly the driver's version.",
       "Install the matching version, and start it.",
       "sudo systemctl restart nvidia-fabricmanager"},
      {Cause::forward_compat_unsupported, "A compat driver library is in use where it cannot work",
       "The cuda-compat libraries let a newer CUDA run over an older kernel module, on datacenter "
       "GPUs only. Elsewhere "
       "they fail with error 804. Container images for a newer CUDA than the host's driver bring "
       "them along.",
       "Take the compat folder off the library path. If the program then needs a newer driver, "
       "upgrade the host's or "
       "use an older image.",
       "eval \"$(cuda-doctor env)\""},
      {Cause::container_no_gpu, "The container was started without GPUs",
       "A container gets the GPU's device files and the host's driver libraries only when it is "
       "started with them. "
       "That takes the NVIDIA Container Toolkit on the host, and the compute capability.",
       "On the host, set up the NVIDIA Container Toolkit and start the container with its GPU "
       "option: --gpus all for "
       "Docker, --device nvidia.com/gpu=all for Podman, --nv for Apptainer.",
       "sudo nvidia-ctk runtime configure --runtime=docker\nsudo systemctl restart docker\ndocker "
       "run --gpus all "
       "IMAGE"},
      {Cause::container_lost_gpu, "A running container has lost its GPUs",
       "When systemd is reloaded on the host, it rewrites the container's device cgroup without "
       "the GPUs that a hook "
       "had added. nvidia-smi then says \"Failed to initialize NVML: Unknown Error\".",
       "Restart the container. To keep it from recurring, run this on the host.",
       "sudo nvidia-ctk system create-dev-char-symlinks --create-all"},
      {Cause::gpu_hardware_fault, "The GPU has a hardware fault",
       "It fell off the PCI bus, has uncorrectable memory errors, could not remap a memory row, "
       "logged a hardware Xid, "
       "or computed a wrong result.",
       "Move all work off it. Reset it, or power-cycle the machine if it left the bus. Have it "
       "replaced if the fault "
       "comes back.",
       "sudo nvidia-bug-report.sh"},
      {Cause::gpu_degraded, "The GPU works, but slowly",
       "Its PCIe link is narrow, it is throttled by heat or power, an NVLink is down, or it is far "
       "slower than others "
       "of its model.",
       "Check its seating, cooling and power.", "nvidia-smi -q -d PERFORMANCE,TEMPERATURE,POWER"},
      {Cause::address_space_limited, "A limit on address space keeps the driver from starting",
       "The driver reserves many gigabytes of addresses that it never fills. Under ulimit -v, or "
       "with AddressSanitizer "
       "guarding its shadow gap, cuInit reports \"out of memory\" although none is lacking.",
       "Lift the limit. Under AddressSanitizer, set ASAN_OPTIONS=protect_shadow_gap=0.",
       "ulimit -v unlimited"},
      {Cause::ptx_jit_unavailable, "The driver cannot compile PTX",
       "Programs without machine code for the GPU rely on the driver to compile their PTX. "
       "CUDA_DISABLE_PTX_JIT "
       "switches that off, and without libnvidia-ptxjitcompiler it cannot be done.",
       "Unset the variable, or install the driver's libraries whole.",
       "unset CUDA_DISABLE_PTX_JIT"},
      {Cause::shared_memory_too_small, "/dev/shm is too small",
       "Containers get 64 MB of shared memory by default. NCCL and data loaders with worker "
       "processes need more, and "
       "fail with a bus error or an \"unhandled system error\".",
       "Start the container with more. In Kubernetes, mount an emptyDir with medium: Memory at "
       "/dev/shm.",
       "docker run --shm-size=8g IMAGE"},
  };
  return pages;
}

}  // namespace doctor::checks
