#include "knowledge/causes/catalogue.hpp"

namespace doctor::checks {

std::span<const CausePage> log_pages() {
  static constexpr CausePage pages[] = {
      {Cause::init_before_fork, "CUDA was started, and then the process forked",
       "A forked child cannot use the CUDA state of its parent, nor start CUDA anew. The "
       "installation is not at fault.",
       "Start worker processes with multiprocessing.set_start_method(\"spawn\"), or touch CUDA "
       "only after the fork.",
       ""},
      {Cause::context_misuse, "A CUDA context was used in the wrong place",
       "A context is current in one thread at a time, and its memory, streams and modules end with "
       "it. The program used one from another thread, or after its end.",
       "Push the context in each thread that uses it and pop it before the thread ends, or share "
       "the primary context (pycuda.autoprimaryctx).",
       ""},
      {Cause::kernel_name_mangled, "The kernel is not found under its name",
       "C++ compilers encode a function's parameters into its name, so a lookup by the plain name "
       "fails. \"Named symbol not found\" can also mean that the module has no code for this GPU.",
       "Declare the kernel extern \"C\", and check the spelling of its name.", ""},
      {Cause::invalid_copy_argument, "A memory copy was given a wrong size or pointer",
       "The copy runs past its allocation, or uses a pointer that was freed or belongs to another "
       "context. The installation is rarely at fault.",
       "Compare the sizes and element types of both sides, and keep the allocation alive until the "
       "copy ends. This names the faulty call.",
       "compute-sanitizer PROGRAM"},
      {Cause::build_config_wrong, "A source build is configured wrongly",
       "A stale siteconf.py, a wrong include path, an unset HOME or an old setuptools breaks the "
       "build of a package such as PyCUDA.",
       "Start from a clean source tree, with nvcc on PATH and current build tools.",
       "python -m pip install --upgrade pip setuptools wheel\nrm -rf build siteconf.py"},
  };
  return pages;
}

}  // namespace doctor::checks
