#include "knowledge/releases.hpp"
#include "logs/signatures/signature.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::logs::signatures {
namespace {

bool read_architecture(const LogLine& log, Match& match) {
  const std::string_view value = log.line.name_before("is not defined for option");
  if (!value.empty() && !starts_with_any(value, {"sm_", "compute_", "lto_", "native", "all"})) {
    match.means(
        Weight::harmless, {},
        formatted("the command misspells an architecture as {}; write it like sm_80", value));
    return true;
  }
  const auto sm = leading_int(trim(log.line.after(" compute_| sm_"), "_"));
  const knowledge::Architecture* gpu = sm ? knowledge::architecture(*sm) : nullptr;
  if (gpu == nullptr) return true;
  match.summary = formatted("this toolkit can't compile for sm_{} ({})", gpu->sm, gpu->family);
  const std::string range = gpu->retired()
                                ? formatted("{} to {}", gpu->first_toolkit, gpu->last_toolkit)
                                : formatted("{} or later", gpu->first_toolkit);
  match.fix(
      formatted("Use CUDA {}. If you have no such GPU, take sm_{} out of -arch, CUDAARCHS or "
                "TORCH_CUDA_ARCH_LIST.",
                range, gpu->sm));
  return true;
}

/// A full path to nvcc was put together from a setting; a bare name was looked up on PATH.
bool read_nvcc_path(const LogLine& log, Match& match) {
  const auto names = log.line.names();
  const auto* path = first_where(names, [](std::string_view name) {
    return is_one_of(file_name(name), {"nvcc", "nvcc.exe"}) && name != file_name(name);
  });
  if (path == nullptr) return true;
  const bool is_default =
      *path == "/usr/local/cuda/bin/nvcc" && !contains(log.line.text(), ":/usr/local/cuda");
  match.means(Weight::telling,
              is_default ? Causes{Cause::nvcc_not_found, Cause::cuda_home_invalid}
                         : Causes{Cause::cuda_home_invalid, Cause::nvcc_not_found},
              formatted("the build looks for nvcc at {}, where there is none", *path));
  match.about(SubjectKind::file, *path);
  if (path->ends_with("/bin/bin/nvcc")) {
    match.means(Weight::decisive, {Cause::cuda_home_invalid},
                "CUDA_HOME names the toolkit's bin folder");
    match.fix("Name the toolkit itself.",
              {formatted("export CUDA_HOME={}", before(*path, "/bin/bin/nvcc"))});
  }
  return true;
}

}  // namespace

std::span<const Signature> toolkit_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "Unsupported gpu architecture|is not defined for option 'gpu-|Unknown CUDA arch|"
               "invalid value for --gpu-architecture|Unsupported CUDA gpu architecture|ptxas does "
               "not support CC|"
               "is not a recognized processor for this target|does not support .target|Unsupported "
               ".target|ptxas too old|"
               "is an unsupported option|NvvmSupportError: GPU compute capability|is supported by "
               "CUDA versions "
               "between|No supported GPU compute capabilities",
       .with = "gpu|cuda|sm_|compute_|ptx",
       .causes = {arch_unsupported_by_toolkit},
       .weight = decisive,
       .summary = "this toolkit can't compile for the architecture asked for",
       .read = read_architecture},
      {.says = "nvcc: not found|nvcc: command not found|nvcc: No such file|No such file or "
               "directory: 'nvcc|"
               "command not found: nvcc|nvcc' is not recognized|nvcc.exe' is not recognized|nvcc "
               "was not found|"
               "nvcc not in path|no nvcc in|Could not find nvcc|Cannot find nvcc|Failed to find "
               "nvcc|Unable to find nvcc|"
               "error invoking 'nvcc|nvcc is not available|Unknown command: nvcc|nvcc could not be|"
               "nvcc binary could not be|nvcc' failed: No such|nvcc' failed: None|Unable to "
               "execute 'nvcc|"
               "nvcc compiler not found|nvcc executable not found|\"nvcc\": executable file not "
               "found|nvcc.exe not found|"
               "Couldn't find nvcc|Could not find `nvcc` executable|Failed to run nvcc|nvcc: "
               "Kommando nicht gefunden|nvcc: "
               "Befehl nicht gefunden|nvcc: commande introuvable|nvcc: orden no encontrada|program "
               "'nvcc' is currently not "
               "installed|nvcc is not installed|nvcc is not found|nvcc not in your|Can't find "
               "nvcc|locate nvcc|execve(): "
               "nvcc",
       .causes = {nvcc_not_found},
       .summary = "nvcc is not on PATH",
       .read = read_nvcc_path},
      {.says = "bin/nvcc",
       .with = "No such file or directory: '|is not a full path|Not a directory|does not "
               "exist|missing and no known rule",
       .causes = {cuda_home_invalid, nvcc_not_found},
       .read = read_nvcc_path},
      {.says = "No CMAKE_CUDA_COMPILER could be found|CUDA Toolkit not found|Could NOT find CUDA |"
               "Could NOT find CUDAToolkit|Specify CUDA_TOOLKIT_ROOT_DIR|CUDA_TOOLKIT_ROOT_DIR not "
               "found|"
               "CMAKE_CUDA_COMPILER-NOTFOUND|CUDA compiler not found|cannot find CUDA installation|"
               "Unknown compiler(s): [['nvcc']]|Could not find CUDA installation|No CUDA toolkit "
               "found|Unable to "
               "locate the CUDA SDK",
       .unless = "cuda drivers",
       .unless_nearby = "Build files have been written",
       .causes = {nvcc_not_found, cuda_home_invalid, toolkit_incomplete},
       .weight = symptom,
       .summary = "the build finds no CUDA toolkit"},
      {.says = "CMAKE_CUDA_COMPILER not set|Failed to detect a default CUDA architecture|"
               "CUDA compiler identification is unknown|CMAKE_CUDA_ARCHITECTURES must be non-empty",
       .causes = {nvcc_not_found, host_compiler_unsupported, cuda_home_invalid},
       .weight = consequence,
       .summary = "CMake could not run a CUDA compiler"},
      {.says = "compiler set in environment variable CUDACXX|Could not find nvcc executable in "
               "path specified by|"
               "CUDA_HOME does not exist|CUDA_PATH does not exist|CUDA_ROOT does not exist|Invalid "
               "CUDA_HOME|"
               "CUDA_HOME is not a directory|The CUDA Toolkit directory '|CUDA_HOME is set to a "
               "non|CUDA_HOME is "
               "invalid|CUDA_PATH is invalid",
       .causes = {cuda_home_invalid, nvcc_not_found},
       .weight = decisive,
       .summary = "a setting names a CUDA toolkit that is not there"},
      {.says = "is not a full path to an existing compiler|is not a full path and was not found",
       .nearby = "The CMAKE_CUDA_COMPILER",
       .causes = {cuda_home_invalid, nvcc_not_found},
       .summary = "CMAKE_CUDA_COMPILER names an nvcc that is not there"},
      // A CPU-only torch says this whatever CUDA_HOME holds.
      {.says = "CUDA_HOME environment variable is not set",
       .nearby = "+cpu",
       .unless_nearby = "+cu1",
       .causes = {framework_cpu_build, nvcc_not_found},
       .weight = symptom,
       .summary = "torch finds no toolkit, as its CPU-only build never does"},
      {.says = "CUDA_HOME environment variable is not set|CUDA_HOME is not set|CUDA_ROOT not "
               "set|CUDA_PATH is not set|"
               "Cannot find CUDA_HOME|CUDA_HOME not found",
       .causes = {nvcc_not_found, cuda_home_invalid, framework_cpu_build},
       .weight = symptom,
       .summary = "the build finds no CUDA toolkit"},
      {.says = "No CUDA toolset found",
       .causes = {toolkit_incomplete, nvcc_not_found},
       .summary = "the toolkit's Visual Studio integration is not installed",
       .fix = "Run the toolkit's installer again after Visual Studio's, with Visual Studio "
              "Integration ticked."},
      {.says = "cicc|ptxas|cudafe++|fatbinary|nvlink|nvdisasm|cuobjdump",
       .with =
           "cicc: not found|cicc: command not found|cicc: No such|cicc' is not recognized|ptxas: "
           "not found|"
           "ptxas: command not found|ptxas: No such|ptxas' is not recognized|cudafe++: not found|"
           "cudafe++: command not found|fatbinary: not found|fatbinary: command not found|nvlink: "
           "not found|"
           "nvlink: command not found|Cannot find ptxas|Couldn't find ptxas|Failed to launch ptxas|"
           "Couldn't invoke ptxas|Couldn't find a suitable version of nvlink|ptxas was not "
           "found|find a suitable "
           "version of ptxas|Cannot find cuobjdump|Cannot find nvdisasm|"
           "No such file or directory: 'ptxas",
       .causes = {toolkit_incomplete},
       .summary = "one of the toolkit's own tools is missing"},
      {.says = "libdevice|libNVVM|nvrtc-builtins|No PTX compilation provider",
       .with = "not found|missing libdevice|is missing|can't find|cannot find|cannot be "
               "found|could not find|failed to "
               "open|No such file|"
               "Unable to find|is available|not specified",
       .unless_nearby = "cannot find CUDA installation",
       .causes = {toolkit_incomplete},
       .summary = "libdevice, NVVM or NVRTC's builtins are missing from the toolkit"},
      {.says =
           "CUDA compiler and CUDA toolkit headers are incompatible|newer than toolkit|"
           "FindCUDA says CUDA version is|Found two conflicting CUDA installs|"
           "version of CUB in your include path is not compatible|does not match the CUDA headers|"
           "macro \"__cudaLaunch\"|cicc: Unknown command line argument|'__cudaLaunch' was not "
           "declared|ptxas fatal "
           ": Unknown option|"
           "fatbinary fatal : Unknown option|nvlink fatal : Unknown option|Uncompress failed|"
           "NVVM_ERROR_IR_VERSION_MISMATCH|ABI version incompatible with target ABI",
       .causes = {toolkit_mixed},
       .weight = decisive,
       .summary = "parts of different CUDA toolkits are used together"},
      {.says = "is not able to compile a simple test program",
       .nearby = "The CUDA compiler",
       .causes = {compile_failed},
       .weight = consequence,
       .summary = "nvcc can't compile even CMake's test program"},
      {.says = "Compiling the CUDA compiler identification source file|died due to signal|died "
               "with status",
       .with = "cuda|nvcc|cicc|ptxas",
       .unless = "succeeded",
       .causes = {compile_failed},
       .weight = consequence,
       .summary = "nvcc itself fails"},
      {.says = "cannot find CUDA installation",
       .nearby = "--cuda-path=/opt|--cuda-path=/usr|--cuda-path=/home",
       .causes = {cuda_home_invalid, nvcc_not_found},
       .summary = "--cuda-path names no toolkit"},
      {.says = "CUDA path could not be detected|Failed to auto-detect CUDA root",
       .causes = {nvcc_not_found, cuda_home_invalid},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "CuPy finds no toolkit; that matters only if it then fails to load"},
      {.says = "module(s) are unknown: \"cuda|Unable to locate a modulefile for 'cuda",
       .causes = {nvcc_not_found},
       .weight = consequence,
       .summary = "the cluster has no CUDA module of that name",
       .fix = "Load one that exists.",
       .command = "module avail cuda"},
      {.says = "missing: CUDA_CUDART|missing: CUDAToolkit_INCLUDE|missing: "
               "CUDA_INCLUDE_DIRS|Unable to find "
               "cuda_runtime.h|Unable to find cudart library|Failed to find CUDA headers|cudadevrt "
               "is not found|CUDA "
               "SDK library file|Failed to find "
               "nvToolsExt|_LIBRARY (ADVANCED)",
       .with = "cuda|nvToolsExt",
       .unless = "NVCC_EXECUTABLE|CUDA_CUDA_LIBRARY",
       .unless_nearby = "Build files have been written",
       .causes = {toolkit_incomplete, cuda_home_invalid},
       .summary = "the toolkit lacks headers or libraries that the build needs"},
      {.says = "nvcc compilation of",
       .causes = {compile_failed},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "nvcc failed, and its own message is not in the log"},
      {.says = "include/__clang_cuda_",
       .with = " error ",
       .causes = {host_compiler_unsupported, toolkit_incomplete},
       .summary = "this clang does not know the toolkit's headers"},
      {.says = "error: 'CU_|error: identifier \"CU_",
       .with = "not declared|is undefined",
       .nearby = "src/cpp/cuda.hpp|wrap_cudadrv|site-packages",
       .causes = {driver_symbol_missing, toolkit_mixed},
       .weight = symptom,
       .summary = "the package uses a name that these CUDA headers do not have"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
