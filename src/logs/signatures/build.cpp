#include "logs/signatures/signature.hpp"
#include "util/format.hpp"

namespace doctor::logs::signatures {
namespace {

bool read_missing_header(const LogLine& log, Match& match) {
  std::string_view header = log.line.name_after(
      "cannot open source file|Cannot open include file|could not open source file");
  if (header.empty()) header = log.line.name_before("No such file or directory|file not found");
  const bool of_host_compiler = is_one_of(
      header, {"crtdefs.h", "corecrt.h", "vcruntime.h", "stddef.h", "limits.h", "string.h",
               "stdio.h", "stdlib.h", "assert.h", "math.h", "ctype.h", "features.h", "cmath",
               "cstdlib", "cstddef", "new", "type_traits", "bits/c++config.h"});
  if (!of_host_compiler && !header.ends_with(".h") && !header.ends_with(".hpp") &&
      !header.ends_with(".cuh") && !starts_with_any(header, {"nv/", "cuda/std/"}))
    return false;
  const auto means = [&](const Causes& causes, std::string_view what) {
    match.means(Weight::telling, causes, formatted("{} was not found: {}", header, what));
    match.about(SubjectKind::file, header);
    return true;
  };
  // NVRTC has no standard headers by design.
  if (of_host_compiler) {
    return log.surroundings.has("nvcc|cuda") && !log.surroundings.has("nvrtc|cupy") &&
           means({Cause::host_compiler_missing},
                 "the host compiler lacks its own headers, or their path");
  }
  if (is_one_of(header, {"Python.h", "pyconfig.h"})) {
    match.fix(
        "Install this interpreter's headers: python3-dev on Debian and Ubuntu, python3-devel on "
        "Red Hat.");
    return means({Cause::python_module_missing}, "Python's headers are not installed");
  }
  if (header.starts_with("numpy/"))
    return means({Cause::python_module_missing, Cause::build_config_wrong}, "it is NumPy's");
  if (starts_with_any(header, {"cudnn.h", "cudnn_v", "nccl.h", "NvInfer", "cutensor.h"}))
    return means({Cause::library_not_found, Cause::toolkit_incomplete, Cause::build_config_wrong},
                 "its library is installed apart from the toolkit");
  if (header.starts_with("boost/") && log.surroundings.has("cuda"))
    return means({Cause::build_config_wrong, Cause::library_not_found},
                 "the include path lacks Boost");
  if (is_one_of(header, {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h"})) {
    // nvcc and NVRTC's callers add the toolkit's own folder; a host compiler has to be told.
    if (log.line.has("command-line|cc1plus|cannot open source file"))
      return means({Cause::toolkit_incomplete, Cause::cuda_home_invalid},
                   "nvcc's toolkit has no runtime headers");
    return means(
        log.surroundings.has("pycuda|src/cpp/cuda.hpp")
            ? Causes{Cause::build_config_wrong, Cause::nvcc_not_found, Cause::cuda_home_invalid}
            : Causes{Cause::build_config_wrong, Cause::toolkit_incomplete,
                     Cause::cuda_home_invalid},
        "the include path lacks the toolkit's headers");
  }
  const bool of_toolkit =
      starts_with_any(header, {"crt/", "nv/", "cuda/std/", "thrust/", "cub/", "nvtx3/",
                               "cooperative_groups", "cuda_fp", "cuda_bf16"}) ||
      is_one_of(before(header, "."), {"cublas",
                                      "cublas_v2",
                                      "cublas_api",
                                      "cublasLt",
                                      "cusparse",
                                      "cusparse_v2",
                                      "cusolverDn",
                                      "cusolver_common",
                                      "curand",
                                      "curand_kernel",
                                      "cufft",
                                      "cufftXt",
                                      "nvrtc",
                                      "nvJitLink",
                                      "cuda_profiler_api",
                                      "cudaProfiler",
                                      "nvToolsExt",
                                      "cupti",
                                      "nvml",
                                      "npp",
                                      "nvjpeg",
                                      "cufile",
                                      "vector_types",
                                      "driver_types",
                                      "builtin_types",
                                      "host_config",
                                      "host_defines",
                                      "mma",
                                      "device_launch_parameters",
                                      "fatbinary_section"});
  return of_toolkit && means({Cause::toolkit_incomplete, Cause::build_config_wrong},
                             "the toolkit lacks that part");
}

}  // namespace

std::span<const Signature> build_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "No such file or directory|file not found|Cannot open include file|open source file",
       .read = read_missing_header},
      {.says = "KeyError: '_driver'|KeyError: 'HOME'|KeyError: '_pvt_struct'|KeyError: '_curand'",
       .nearby = "cuda|_driver|aksetup|setup.py|configure.py|_pvt_struct",
       .causes = {build_config_wrong},
       .summary = "the source build's own configuration fails"},
      {.says = "siteconf.py|have not run configure.py|aksetup_helper",
       .with = "error|already exists|invalid|have not run|not found",
       .causes = {build_config_wrong},
       .weight = consequence,
       .summary = "the source build is not configured for this machine"},
      {.says = "siteconf.py\", line|invalid config key|shipped Boost library was not found",
       .causes = {build_config_wrong},
       .summary = "the source tree or its siteconf.py is not fit to build"},
      {.says = "does not match the generator used previously|is different than the "
               "directory|changed variables that require your cache to be deleted",
       .nearby = "cuda",
       .causes = {stale_cache},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "the build folder was configured for another setup",
       .fix = "Delete the build folder, and configure again."},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
