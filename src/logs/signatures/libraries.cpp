#include "logs/signatures/signature.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::logs::signatures {
namespace {

enum class LibraryKind { other, driver, jit, toolkit_part, cuda, torch_cuda, python, support };

/// "/x/libcudart.so.12" and "cudart64_12.dll" both start with "cudart".
std::string library_stem(std::string_view path) {
  const std::string name = lowercase(file_name(path));
  return std::string(
      before(name.starts_with("lib") ? std::string_view(name).substr(3) : name, "."));
}

LibraryKind kind_of_library(std::string_view path) {
  const std::string stem = library_stem(path);
  if (is_one_of(stem,
                {"cuda", "nvcuda", "nvcuda64", "nvidia-ml", "nvml", "nvcuvid", "nvidia-encode"}) ||
      stem.starts_with("nvidia-fatbinaryloader"))
    return LibraryKind::driver;
  if (starts_with_any(stem, {"nvidia-ptxjit", "nvidia-nvvm"})) return LibraryKind::jit;
  if (starts_with_any(stem, {"nvrtc-builtins", "nvvm", "cudadevrt", "cudart_static"}))
    return LibraryKind::toolkit_part;
  if (starts_with_any(stem, {"torch_cuda", "c10_cuda"})) return LibraryKind::torch_cuda;
  if (starts_with_any(stem, {"cudart",
                             "cublas",
                             "cudnn",
                             "cufft",
                             "curand",
                             "cusolver",
                             "cusparse",
                             "cupti",
                             "cufile",
                             "cutensor",
                             "cutil",
                             "nccl",
                             "nvrtc",
                             "nvjitlink",
                             "nvjpeg",
                             "nvtoolsext",
                             "nvinfer",
                             "nvonnx",
                             "nvshmem",
                             "npp",
                             "boost_python",
                             "zlibwapi",
                             "onnxruntime_providers_cuda",
                             "caffe2_nvrtc",
                             "ggml-cuda"}))
    return LibraryKind::cuda;
  if (starts_with_any(stem, {"python2", "python3"})) return LibraryKind::python;
  return starts_with_any(stem, {"boost_", "torch", "c10", "stdc++", "msvcp", "vcruntime"})
             ? LibraryKind::support
             : LibraryKind::other;
}

std::string_view missing_library_in(const MatchText& line) {
  if (const auto name = line.name_before("cannot open shared object"); !name.empty()) return name;
  if (const auto name = line.name_after("loading shared libraries"); !name.empty()) return name;
  if (contains(line.text(), "=> not found")) return line.name_before("not found");
  if (const auto name = line.name_after("Library not loaded"); !name.empty()) return name;
  const auto names = line.names();
  const auto* library = first_where(names, [](std::string_view name) {
    return contains_any(lowercase(name), {".so", ".dll", ".dylib"}) &&
           kind_of_library(name) != LibraryKind::other;
  });
  return library == nullptr ? std::string_view() : *library;
}

void advise_on_cuda_library(std::string_view name, Match& match) {
  const bool on_windows = lowercase(name).ends_with(".dll");
  match.fix(
      formatted("Install the package that has {}, or add its folder to {}. Another version linked "
                "to that name is no fix.",
                name, on_windows ? "PATH (for Python, os.add_dll_directory)" : "the loader's path"),
      {on_windows ? formatted("where /r C:\\ {}", name)
                  : formatted("find / -name '{}*' 2>/dev/null", name)});
}

bool read_missing_library(const LogLine& log, Match& match) {
  const std::string_view name = file_name(missing_library_in(log.line));
  if (name.empty()) return false;
  const auto means = [&](Weight weight, const Causes& causes, std::string_view what) {
    match.means(weight, causes, formatted("{} {} could not be loaded", what, name))
        .about(SubjectKind::file, name);
    return true;
  };
  if (contains(missing_library_in(log.line), "torch_extensions")) {
    match.fix("Delete that extension's folder in the cache, so that it is compiled again.");
    return means(Weight::consequence, {Cause::stale_cache}, "the cached extension");
  }
  // TensorFlow tries these at every start, and runs without them.
  if (log.line.has("dso_loader|dlerror") && log.line.has("nvinfer")) {
    match.means(Weight::noise, {}, "TensorFlow looks for TensorRT, which it does not need");
    return true;
  }
  if (name.starts_with("libcudart") || name.starts_with("cudart")) {
    if (log.surroundings.has("Ignore above cudart dlerror") &&
        !log.surroundings.has("Skipping registering GPU")) {
      match.severity = Severity::warning;
      return means(Weight::consequence, {Cause::library_not_found},
                   "TensorFlow will use no GPU, since");
    }
  }
  switch (kind_of_library(name)) {
    case LibraryKind::driver:
      if (name == "libcuda.so") {
        match.fix(
            "The program opens the driver by its unversioned name. Install the driver's "
            "development link, or have the program open libcuda.so.1.");
      }
      return means(
          Weight::decisive,
          {Cause::driver_library_missing, Cause::driver_not_installed, Cause::container_no_gpu},
          "the driver's library");
    case LibraryKind::jit:
      return means(Weight::decisive, {Cause::ptx_jit_unavailable}, "the driver's PTX compiler");
    case LibraryKind::toolkit_part:
      return means(Weight::telling, {Cause::toolkit_incomplete, Cause::library_not_found},
                   "the toolkit's");
    case LibraryKind::torch_cuda:
      return means(
          Weight::telling,
          {Cause::library_not_found, Cause::framework_cpu_build, Cause::python_binding_mismatch},
          "torch's");
    case LibraryKind::cuda:
      advise_on_cuda_library(name, match);
      return means(Weight::telling, {Cause::library_not_found}, "the library");
    case LibraryKind::python:
      return log.surroundings.has("cuda|torch|cupy") &&
             means(Weight::telling, {Cause::python_binding_mismatch, Cause::library_not_found},
                   "another Python's");
    case LibraryKind::support:
      return log.surroundings.has("cuda|torch|cupy") &&
             means(Weight::telling, {Cause::library_not_found}, "the library");
    default:
      return log.line.has("pycuda|cupy") &&
             means(Weight::symptom, {Cause::library_not_found}, "the library");
  }
}

bool read_unlinkable_library(const LogLine& log, Match& match) {
  std::string_view name = log.line.name_after(
      "cannot find -l|unable to find library -l|library not found for -l|cannot open input "
      "file|cannot open file|ld: library|library not found|framework not found");
  if (name.empty()) name = log.line.name_before("needed by");
  const LibraryKind kind = kind_of_library(name);
  if (kind == LibraryKind::driver) {
    match.means(Weight::decisive, {Cause::driver_link_library_missing},
                "the linker finds no driver library to link with");
  } else if (kind == LibraryKind::cuda || kind == LibraryKind::toolkit_part ||
             (kind != LibraryKind::other && log.surroundings.has("cuda"))) {
    match.means(
        Weight::telling,
        kind == LibraryKind::toolkit_part
            ? Causes{Cause::toolkit_incomplete, Cause::library_not_found, Cause::build_config_wrong}
            : Causes{Cause::library_not_found, Cause::build_config_wrong,
                     Cause::toolkit_incomplete},
        formatted("the linker does not find the library {}", name));
    match.fix("Install it, or name the folder that has it with -L or in LIBRARY_PATH.");
  }
  match.about(SubjectKind::file, name);
  return !match.causes.empty();
}

bool read_runtime_version(const LogLine& log, Match& match) {
  const auto names = log.line.names();
  const auto* version = first_where(names, [](std::string_view name) {
    return starts_with_any(name, {"GLIBC", "CXXABI", "GCC_", "GOMP_"});
  });
  if (version == nullptr) return false;
  match.summary =
      formatted("the program needs {}, which the library that it found lacks", *version);
  return true;
}

}  // namespace

std::span<const Signature> library_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "version `GLIBC|version `CXXABI|version `GCC_|version `GOMP_",
       .with = "not found|not defined",
       .causes = {cxx_abi_mismatch},
       .weight = decisive,
       .read = read_runtime_version},
      {.says = "version `libcu|version `libnv|version `libnccl|not defined in file libcu|not "
               "defined in file libnv",
       .with = "not found|not defined",
       .causes = {library_version_conflict, library_not_found},
       .weight = decisive,
       .summary = "another version of a CUDA library was loaded under the right one's name"},
      {.says = "Loaded runtime CuDNN library|cuDNN version incompatibility|cuDNN version "
               "mismatch|Mismatched NCCL version|NCCL version mismatch|Outdated cuBLAS|Outdated "
               "cuDNN|Outdated cuSPARSE|Outdated cuSOLVER|Outdated cuFFT|Outdated CUDA "
               "installation|Unable to use CUDA because of the following|must be at least as new "
               "as the version against which JAX|Incompatible cuDNN|may need newer version of "
               "nvJitLink|but JAX was built against|is older than the version it was compiled",
       .causes = {library_version_conflict},
       .weight = telling,
       .summary = "another version of a CUDA library is loaded than the package was built with"},
      {.says = "cannot find -l|unable to find library -l|library not found for -l|cannot open "
               "input file|LNK1104|not found (try using -rpath|ld: library|fatal: library not "
               "found|ld: framework not found",
       .read = read_unlinkable_library},
      {.says = "CUDA_CUDA_LIBRARY|CUDA_cuda_driver_LIBRARY|CUDA::cuda_driver",
       .nearby = "NOTFOUND|target was not found",
       .causes = {driver_link_library_missing},
       .summary = "CMake finds no driver library to link with"},
      {.says =
           "cannot open shared object|error while loading shared libraries|Failed to "
           "LoadLibrary|Can't load|Couldn't load|Couldn't open|Could not open|Cannot find|can't "
           "find|Could not load|Could not find|Library not loaded|Failed to load|Unable to "
           "load|Cannot load|Failed to open|Failed to dlopen|Error loading|Could not locate|not "
           "found|is missing from your computer|Unable to find|Failure finding|Could not "
           "dlopen|DllNotFoundException|LoadLibrary failed|DLL load failed|cannot be loaded",
       .with = " .so | .dll | .dylib ",
       .unless = "needed by|undefined symbol|Symbol not found|version "
                 "`|libnccl-net|libnccl-tuner|libnccl-profiler",
       .read = read_missing_library},
      {.says = "DLL load failed",
       .with = "procedure could not be found",
       .nearby = "cuda|torch|cupy|tensorflow|onnxruntime|_driver|flash_attn",
       .causes = {python_binding_mismatch, library_version_conflict, driver_symbol_missing},
       .weight = symptom,
       .summary = "a DLL that the extension needs is of another version"},
      {.says = "DLL load failed|WinError 126|LoadLibrary failed with error 126",
       .nearby = "cuda|torch|cupy|tensorflow|onnxruntime|_driver|flash_attn",
       .causes = {library_not_found, driver_library_missing},
       .weight = symptom,
       .summary = "a DLL that the extension needs was not found",
       .fix = "Put the toolkit's bin folder on PATH. Python 3.8 and later also need "
              "os.add_dll_directory for it."},
      {.says = "Cannot dlopen some GPU libraries|Failed to create CUDAExecutionProvider|Could NOT "
               "find CUDNN|Could NOT find NCCL|CUDA wasnt able to be loaded|CUDA Setup failed "
               "despite|cudart shared object not found|Unable to load CUDA. |Unable to load "
               "cuDNN|Unable to load cuSPARSE|Unable to load cuBLAS|Unable to load cuFFT|Unable to "
               "load cuSOLVER|Unable to load cuPTI|DynamicLibNotFoundError",
       .unless_nearby = "Build files have been written",
       .causes = {library_not_found},
       .weight = symptom,
       .summary = "the framework could not load the CUDA libraries that it needs"},
      {.says = "Could not find cuda drivers on your machine",
       .causes = {library_not_found, driver_library_missing, no_gpu},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "TensorFlow did not find CUDA at its first try; that matters only if it then "
                  "lists no GPU"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
