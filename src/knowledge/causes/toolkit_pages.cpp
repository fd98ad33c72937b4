#include "knowledge/causes/catalogue.hpp"

namespace doctor::checks {

std::span<const CausePage> toolkit_pages() {
  static constexpr CausePage pages[] = {
      {Cause::nvcc_not_found, "nvcc is not on PATH",
       "nvcc, the CUDA compiler, is part of the toolkit and is needed only to build. NVIDIA's "
       "installers do not put it on PATH, and sudo replaces PATH with its own.",
       "Put the toolkit's bin folder on PATH, or install a toolkit that fits the driver. The "
       "doctor finds the installed ones.",
       "cuda-doctor --need build"},
      {Cause::cuda_home_invalid, "CUDA_HOME does not name a toolkit",
       "Build scripts append bin/nvcc and include to CUDA_HOME, CUDA_PATH or CUDA_ROOT. The value "
       "must be one folder, the toolkit's top: not its bin, not a list, and not one that was "
       "removed.",
       "Set it to the folder that holds bin/nvcc. Never append to it.",
       "eval \"$(cuda-doctor env)\""},
      {Cause::toolkit_incomplete, "A part of the toolkit is missing",
       "The toolkit is split into many packages, and nvcc alone builds nothing. It needs the "
       "runtime's headers and libraries, cicc, ptxas and libdevice; NVRTC needs its builtins "
       "library.",
       "Install the package that holds the part, in the toolkit's own version. The doctor names "
       "it.",
       "cuda-doctor --need build"},
      {Cause::toolkit_mixed, "Parts of different toolkits are mixed",
       "nvcc, ptxas, the headers and the libraries must come from one release. They part where "
       "PATH, CUDA_HOME, an -I option or LD_LIBRARY_PATH lead to different toolkits.",
       "Point them all at one toolkit.", "cuda-doctor --need build"},
      {Cause::host_compiler_missing, "nvcc finds no C++ compiler",
       "nvcc hands the CPU's part of a program to g++, or to cl.exe on Windows. It looks on PATH "
       "unless -ccbin or NVCC_CCBIN names another. gcc without its C++ part, cc1plus, is not "
       "enough.",
       "Install g++, or correct the setting that names the compiler. On Windows, build from the "
       "x64 Native Tools Command Prompt, or run vcvars64.bat first.",
       "cuda-doctor --need build"},
      {Cause::host_compiler_unsupported, "The toolkit does not support this C++ compiler",
       "Each toolkit accepts compilers up to the versions of its day, as it must parse their "
       "library's headers. -allow-unsupported-compiler silences the test, and the build then "
       "usually fails in those headers. On Windows only MSVC is supported, not MinGW.",
       "Install an older compiler beside yours and name it with -ccbin, or move to a newer "
       "toolkit. The doctor tries the installed ones.",
       "cuda-doctor --need build"},
      {Cause::host_libc_unsupported, "The C library's headers clash with the toolkit's",
       "glibc 2.41 declares sinpi and cospi differently from CUDA up to 12.9, and glibc 2.42 does "
       "the same with rsqrt for CUDA up to 13.1. Another gcc does not help, as it uses the same "
       "headers.",
       "Use CUDA 13.2 or later, or a compiler with an older sysroot.",
       "conda install -c conda-forge gxx_linux-64 sysroot_linux-64=2.28"},
      {Cause::bitness_mismatch, "One part is for another bitness or CPU",
       "Python, the compiler, the toolkit and the driver library must all be 64-bit and for one "
       "CPU. Today's CUDA has no 32-bit form, so a 32-bit Python is never the answer.",
       "Replace the odd one out by its 64-bit form, and drop -m32. In Visual Studio, add the x64 "
       "build tools.",
       "cuda-doctor --only compiler.bitness"},
      {Cause::arch_unsupported_by_toolkit, "The toolkit cannot compile for this GPU",
       "Each toolkit knows a range of GPU architectures: CUDA 13 dropped those before sm_75, and "
       "Blackwell needs 12.8. TORCH_CUDA_ARCH_LIST, CUDAARCHS or an -arch option can also name one "
       "outside the range.",
       "Use a toolkit whose range holds the GPU, or take the architecture out of the setting. This "
       "lists nvcc's range.",
       "nvcc --list-gpu-code"},
      {Cause::compile_failed, "The test kernel does not compile, for no known reason",
       "The smallest CUDA program fails to build, and none of the known causes fits. The finding "
       "gives the command and its first error.",
       "Fix what that error names, or attach this report to a ticket.",
       "cuda-doctor -o cuda-doctor.json"},
      {Cause::temp_dir_unusable, "The temporary folder cannot be used",
       "Compilers write to TMPDIR or /tmp, and packages that compile at run time also load "
       "libraries from there. The folder is missing, full, read-only or mounted noexec.",
       "Point TMPDIR at another folder.", "mkdir -p \"$HOME/tmp\"\nexport TMPDIR=\"$HOME/tmp\""},
  };
  return pages;
}

}  // namespace doctor::checks
