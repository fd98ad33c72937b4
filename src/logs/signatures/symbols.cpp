#include "logs/signatures/cuda_errors.hpp"
#include "logs/signatures/signature.hpp"
#include "util/format.hpp"

namespace doctor::logs::signatures {
namespace {

constexpr std::string_view symbol_when_loading =
    "undefined symbol|Symbol not found|procedure entry point";
constexpr std::string_view symbol_when_linking =
    "undefined reference to|unresolved external symbol";

bool is_runtime_function(std::string_view symbol) {
  return starts_with_any(
      symbol, {"cudaMalloc", "cudaFree", "cudaMem", "cudaGet", "cudaSet", "cudaDevice",
               "cudaStream", "cudaEvent", "cudaLaunchKernel", "cudaGraph", "cudaHost", "cudaFunc",
               "cudaLibrary", "cudaRegister", "cudaUnregister", "cudaPopCall", "cudaPushCall"});
}

bool is_cuda_library_function(std::string_view symbol) {
  return starts_with_any(symbol, {"cublas", "cudnn", "cusparse", "cusolver", "cufft", "curand",
                                  "cupti", "nccl", "nvJitLink", "nvrtc", "nvshmem"});
}

// "Ss" is the old std::string in a mangled name, and "cxx11" the new one.
bool names_a_string_abi(std::string_view symbol) {
  return contains_any(symbol, {"cxx11", "RKSs", "ESs"}) || symbol.ends_with("Ss");
}

bool read_unloadable_symbol(const LogLine& log, Match& match) {
  const std::string_view written = log.line.name_after(symbol_when_loading);
  const std::string_view symbol = trim(written, "_");
  const auto means = [&](const Causes& causes, std::string_view what) {
    match.means(Weight::decisive, causes,
                formatted("{}: {} is undefined", what, shortened(written, 80)));
    return true;
  };
  if (is_driver_call(symbol) || symbol.starts_with("nvml"))
    return means({Cause::driver_symbol_missing, Cause::driver_too_old},
                 "the driver is older than the program's headers, or was never linked");
  if (log.line.has("torch_extensions|torchinductor|.triton/cache|.cache/flashinfer")) {
    match.fix("Delete that cache folder, so that the extension is compiled again.");
    match.about(SubjectKind::file, log.line.name_before(symbol_when_loading));
    return means({Cause::stale_cache, Cause::python_binding_mismatch},
                 "a cached extension was built before an upgrade");
  }
  if (is_runtime_function(symbol) || is_cuda_library_function(symbol) ||
      log.line.has("version libcu|version libnv") || contains(symbol, "cudnn"))
    return means({Cause::library_version_conflict}, "an older CUDA library hides the right one");
  const bool of_torch = starts_with_any(symbol, {"ZN", "ZT"}) &&
                        contains_any(symbol, {"3c10", "2at", "5torch", "6caffe2"});
  const bool of_boost = contains(symbol, "5boost");
  if ((of_torch || of_boost) && names_a_string_abi(symbol))
    return means({Cause::cxx_abi_mismatch, Cause::python_binding_mismatch},
                 "the extension was built with another C++ ABI or version");
  if (of_torch || symbol.starts_with("THP") || contains(symbol, "10tensorflow"))
    return means({Cause::python_binding_mismatch},
                 "the extension was built for another version of its framework");
  if (of_boost)
    return means({Cause::python_binding_mismatch, Cause::cxx_abi_mismatch},
                 "the extension was built for another Boost");
  if (symbol.starts_with("Py"))
    return means({Cause::python_binding_mismatch}, "the extension was built for another Python");
  const bool of_standard_library = starts_with_any(
      symbol, {"ZSt", "ZNSt", "ZNKSt", "ZTVNSt", "ZTTNSt", "ZTINSt", "cxa_", "gxx_"});
  return of_standard_library &&
         means({Cause::cxx_abi_mismatch}, "libstdc++ is older than the program's compiler");
}

bool read_unlinkable_symbol(const LogLine& log, Match& match) {
  std::string_view symbol = trim(log.line.name_after(symbol_when_linking), "_");
  if (symbol.starts_with("imp_")) symbol = trim(symbol.substr(4), "_");
  const std::string_view rest = log.line.after(symbol_when_linking);
  if (contains_any(rest, {"@GLIBC", "@CXXABI"})) {
    match.means(Weight::telling, {Cause::cxx_abi_mismatch},
                "a library needs a newer C or C++ library than the linker's");
    return true;
  }
  const bool of_cuda_build = log.surroundings.has("nvcc|cuda|torch");
  if (of_cuda_build && (starts_with_any(trim(rest, " `'"), {"std::", "boost::"}) ||
                        (contains(rest, "cxx11") &&
                         starts_with_any(trim(rest, " `'"), {"c10::", "at::", "torch::"})))) {
    match.means(
        Weight::consequence, {Cause::cxx_abi_mismatch, Cause::build_config_wrong},
        "the C++ library or Boost that was linked does not fit the compiler, or was left out");
    match.severity = Severity::warning;
    return true;
  }
  // CUDA's functions have C linkage, so a name with parameters is the program's own.
  if (symbol.empty() || after(rest, symbol).starts_with('(')) return false;
  if (is_driver_call(symbol)) {
    match.means(Weight::symptom, {Cause::driver_symbol_missing, Cause::driver_link_library_missing},
                formatted("the driver's {} is undefined at link time", symbol));
    match.fix(
        "Link with -lcuda, after the objects that use it. Where there is no driver, add "
        "-L$CUDA_HOME/lib64/stubs.");
    return true;
  }
  if (!is_runtime_function(symbol) && !is_cuda_library_function(symbol)) return false;
  if (contains(rest, "@lib") || symbol == "cudaGetDeviceProperties_v2" ||
      symbol == "cudaRegisterFatBinaryEnd") {
    match.means(
        Weight::symptom, {Cause::toolkit_mixed, Cause::library_version_conflict},
        formatted("the library that was linked is older than the headers: it lacks {}", symbol));
    return true;
  }
  match.means(Weight::symptom, {Cause::build_config_wrong, Cause::library_not_found},
              formatted("the link command leaves out the library that has {}", symbol));
  match.severity = Severity::warning;
  match.fix(
      "Link with nvcc, or name the library after the objects that use it, as in -lcudart or "
      "-lcublas.");
  return true;
}

bool read_missing_function(const LogLine& log, Match& match) {
  const std::string_view name = log.line.name_after(" function ");
  match.summary = formatted("the driver has no function {}", name);
  return is_driver_call(name);
}

}  // namespace

std::span<const Signature> symbol_signatures() {
  static constexpr Signature signatures[] = {
      {.says = symbol_when_loading,
       .unless = "named symbol not found|shared object symbol",
       .read = read_unloadable_symbol},
      {.says = symbol_when_linking, .read = read_unlinkable_symbol},
      {.says = "Function \"cu|Driver missing function",
       .with = "not found|missing function",
       .causes = {Cause::driver_symbol_missing, Cause::driver_too_old},
       .weight = Weight::symptom,
       .read = read_missing_function},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
