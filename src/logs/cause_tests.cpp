#include "logs/cause_tests.hpp"

#include "util/lists.hpp"

namespace doctor::logs {

const CauseTest* cause_test_of(Cause cause) {
  using enum Cause;
  // A fault that depends on the program in the log has no checks: a sound machine does not rule it
  // out.
  // clang-format off
  static constexpr CauseTest cause_tests[] = {
      {no_gpu, "gpu.present driver.init", "lspci lists no NVIDIA device"},
      {driver_not_installed, "driver.library driver.init", "lspci lists the GPU, and 'modinfo nvidia' finds no module"},
      {driver_library_missing, "driver.library", "'ldconfig -p' lists no libcuda.so.1 (on Windows, System32 has no nvcuda.dll)"},
      {driver_stub_loaded, "driver.library", "a stubs folder is on LD_LIBRARY_PATH"},
      {driver_link_library_missing, "libraries.link-driver", "the linker's folders hold no libcuda.so"},
      {driver_kernel_mismatch, "driver.init", "nvidia-smi reports a version mismatch too"},
      {driver_too_old, "", "nvidia-smi works, and shows a lower CUDA version than the program was built with"},
      {driver_symbol_missing, "", "'nm -D' on libcuda.so.1 lacks the function, or ldd on the program lacks libcuda"},
      {driver_hang, "driver.init kernel.run-ptx", "nvidia-smi hangs too"},
      {driver_crash, "driver.init kernel.run-ptx", "every CUDA program crashes"},
      {driver_error_unknown, "driver.init kernel.run-ptx", "every CUDA program fails, and nothing else here fits"},
      {kernel_module_not_loaded, "driver.init", "lsmod lists no nvidia"},
      {kernel_module_rejected, "driver.init", "dmesg shows the module refused, or the GPU as unsupported"},
      {nouveau_loaded, "driver.init", "'lspci -k' shows nouveau or vfio-pci on the GPU"},
      {uvm_unavailable, "driver.init kernel.run-ptx", "nvidia-smi works, and /dev/nvidia-uvm is missing or the machine was suspended"},
      {device_permission_denied, "driver.init", "the same command works as root"},
      {devices_hidden, "environment.visible-devices", "CUDA_VISIBLE_DEVICES is set, or the job asked its scheduler for no GPU"},
      {device_busy, "device.available", "nvidia-smi shows the memory full, or an exclusive compute mode"},
      {fabric_manager_down, "driver.init kernel.run-ptx", "'systemctl status nvidia-fabricmanager' shows it stopped"},
      {forward_compat_unsupported, "driver.init", "a compat folder is on the loader's path"},
      {container_no_gpu, "driver.init", "it ran in a container, and nvidia-smi works only outside"},
      {container_lost_gpu, "driver.init", "it worked in this container before, and works in a new one"},
      {gpu_hardware_fault, "health.faults kernel.run-ptx", "dmesg shows an Xid from that time"},
      {gpu_degraded, "", "'nvidia-smi -q' shows it under load too"},
      {address_space_limited, "environment.limits", "'ulimit -v' is not unlimited, or the program uses AddressSanitizer"},
      {ptx_jit_unavailable, "environment.ptx-jit kernel.run-ptx", "CUDA_DISABLE_PTX_JIT is set, or libnvidia-ptxjitcompiler is missing"},
      {shared_memory_too_small, "", "'df -h /dev/shm' shows 64 MB"},
      {nvcc_not_found, "toolkit.nvcc-on-path", "'nvcc --version' fails in the same shell"},
      {cuda_home_invalid, "environment.cuda-home", "CUDA_HOME or CUDA_PATH is set, and holds no bin/nvcc"},
      {toolkit_incomplete, "", "the file is nowhere in the toolkit's folder"},
      {toolkit_mixed, "toolkit.consistent", "nvcc and ptxas on PATH give different versions"},
      {host_compiler_missing, "compiler.supported", "g++ or cl does not start in the same shell"},
      {host_compiler_unsupported, "compiler.supported kernel.compile-nvcc", "it builds with an older compiler, named by -ccbin"},
      {host_libc_unsupported, "kernel.compile-nvcc", "an empty .cu file fails the same way"},
      {bitness_mismatch, "", "Python, the compiler or a library is 32-bit"},
      {arch_unsupported_by_toolkit, "", "'nvcc --list-gpu-arch' lacks the architecture"},
      {compile_failed, "kernel.compile-nvcc", "an empty .cu file fails the same way"},
      {temp_dir_unusable, "environment.temp-dir", "it works with another TMPDIR"},
      {no_kernel_image, "", "'cuda-doctor inspect' finds no code for this GPU in the program"},
      {ptx_too_new, "", "nvidia-smi shows a lower CUDA version than made the PTX"},
      {library_not_found, "", "ldd on the program or extension says 'not found'"},
      {library_version_conflict, "", "it works with LD_LIBRARY_PATH unset"},
      {cxx_abi_mismatch, "", "the parts were built by different compilers, or with different _GLIBCXX_USE_CXX11_ABI"},
      {python_binding_mismatch, "", "Python, NumPy or torch changed after the extension was built"},
      {python_module_missing, "", "'python -m pip list' lacks it"},
      {framework_cpu_build, "", "the package's version ends in +cpu, or torch.version.cuda is None"},
      {framework_toolkit_mismatch, "", "'nvcc --version' and torch.version.cuda differ in the major version"},
      {framework_packages_conflict, "", "'python -m pip list' shows two builds of one package, or two CUDA versions"},
      {stale_cache, "", "it works once the cache or build folder is deleted"},
  };
  // clang-format on
  return first_where(cause_tests,
                     [&](const CauseTest& cause_test) { return cause_test.cause == cause; });
}

}  // namespace doctor::logs
