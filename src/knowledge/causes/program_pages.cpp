#include "knowledge/causes/catalogue.hpp"

namespace doctor::checks {

std::span<const CausePage> program_pages() {
  static constexpr CausePage pages[] = {
      {Cause::no_kernel_image, "The program has no code for this GPU",
       "A binary holds machine code for certain architectures, and perhaps PTX that the driver can "
       "compile for later ones. Nothing in this one fits the GPU, so its kernels fail with error "
       "209.",
       "Build it for this GPU with -arch=native, or install a build of the package that covers it. "
       "This shows what a file holds.",
       "cuda-doctor inspect FILE"},
      {Cause::ptx_too_new, "The program's PTX is newer than the driver",
       "A driver runs machine code from any toolkit of its own major version, but compiles PTX "
       "only up to its own release. Newer PTX fails with error 222.",
       "Build machine code for the GPU, use an older toolkit, or upgrade the driver.",
       "nvcc -arch=native FILE.cu"},
      {Cause::library_not_found, "A library that the program needs cannot be found",
       "The loader does not find a library such as cudart, cuBLAS, cuDNN or Boost.Python. The "
       "number in its name is part of the name: linking another version to it is no fix.",
       "Install that version of the library, or add the folder that has it to LD_LIBRARY_PATH.",
       "cuda-doctor inspect FILE"},
      {Cause::library_version_conflict, "Another version of a library hides the right one",
       "Packages bring their own cuDNN, NCCL, cuBLAS and nvJitLink. LD_LIBRARY_PATH outranks the "
       "folders that most of them name, so an older copy there is loaded in their place.",
       "Take that entry off LD_LIBRARY_PATH.", "eval \"$(cuda-doctor env)\""},
      {Cause::cxx_abi_mismatch, "The C or C++ library does not fit the program",
       "The program was built by a newer compiler or on a newer system than the libstdc++ or glibc "
       "that it finds, or its parts were built with different C++ ABIs.",
       "Load a libstdc++ as new as the compiler's, or build all parts here with one compiler. "
       "glibc cannot be upgraded alone: use a build for an older system.",
       "cuda-doctor inspect FILE"},
      {Cause::python_binding_mismatch, "An extension was built for another Python, NumPy or torch",
       "A compiled extension is tied to the versions of Python, Boost.Python, NumPy and torch that "
       "it was built against.",
       "Build or install it again in this environment, bypassing the cache.",
       "python -m pip install --force-reinstall --no-cache-dir --no-deps PACKAGE"},
      {Cause::python_module_missing, "A Python module or header is missing",
       "A package that the GPU package needs is absent, or it was installed for another "
       "interpreter. Building an extension also needs Python.h, from the python3-dev package.",
       "Install it with this very interpreter's pip.", "python -m pip install PACKAGE"},
      {Cause::framework_cpu_build, "The framework was built without CUDA",
       "PyTorch, ONNX Runtime, TensorFlow and JAX each come in a form for the CPU only. It ignores "
       "the GPU however healthy the machine is.",
       "Install its CUDA build. The doctor prints the line for this driver and GPU.",
       "cuda-doctor --need python"},
      {Cause::framework_toolkit_mismatch, "nvcc is not of the framework's CUDA version",
       "PyTorch builds extensions only with a toolkit of the major version that it was built with "
       "itself. Running it needs no toolkit.",
       "Install the matching toolkit and point CUDA_HOME at it, or install the framework's build "
       "for your toolkit.",
       "cuda-doctor"},
      {Cause::framework_packages_conflict, "Two GPU packages clash",
       "Two packages own the same files, such as two CuPys, both ONNX Runtimes, or cu12 and cu13 "
       "wheels of one library. Or torch and torchvision were built for different CUDA versions.",
       "Remove all of them, then install one again: removing only one damages the other.",
       "cuda-doctor --need python"},
      {Cause::stale_cache, "A cached build is out of date",
       "Kernels and extensions compiled earlier are reused after the toolkit, the framework or the "
       "GPU has changed, and no longer load.",
       "Delete the cache or build folder, so that it is compiled again.",
       "rm -rf ~/.cache/torch_extensions ~/.cache/pycuda"},
  };
  return pages;
}

}  // namespace doctor::checks
