#include "logs/signatures/signature.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::logs::signatures {
namespace {

struct LibraryCode {
  std::string_view library;
  int code;
  std::string_view name;
};

// Only those that point somewhere. cuDNN renumbered its codes in version 9.
constexpr LibraryCode library_codes[] = {
    {"NVML", 4, "NVML_ERROR_NO_PERMISSION"},
    {"NVML", 9, "NVML_ERROR_DRIVER_NOT_LOADED"},
    {"NVML", 12, "NVML_ERROR_LIBRARY_NOT_FOUND"},
    {"NVML", 13, "NVML_ERROR_FUNCTION_NOT_FOUND"},
    {"NVML", 15, "NVML_ERROR_GPU_IS_LOST"},
    {"NVML", 16, "NVML_ERROR_RESET_REQUIRED"},
    {"NVML", 18, "NVML_ERROR_LIB_RM_VERSION_MISMATCH"},
    {"NVML", 999, "NVML_ERROR_UNKNOWN"},
    {"NVRTC", 1, "NVRTC_ERROR_OUT_OF_MEMORY"},
    {"NVRTC", 6, "NVRTC_ERROR_COMPILATION"},
    {"NVRTC", 7, "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"},
    {"cuBLAS", 1, "CUBLAS_STATUS_NOT_INITIALIZED"},
    {"cuBLAS", 3, "CUBLAS_STATUS_ALLOC_FAILED"},
    {"cuBLAS", 7, "CUBLAS_STATUS_INVALID_VALUE"},
    {"cuBLAS", 8, "CUBLAS_STATUS_ARCH_MISMATCH"},
    {"cuDNN", 1, "CUDNN_STATUS_NOT_INITIALIZED"},
    {"cuDNN", 2, "CUDNN_STATUS_ALLOC_FAILED"},
    {"cuDNN", 3, "CUDNN_STATUS_BAD_PARAM"},
    {"cuDNN", 6, "CUDNN_STATUS_ARCH_MISMATCH"},
    {"cuDNN", 14, "CUDNN_STATUS_VERSION_MISMATCH"},
    {"cuDNN", 1001, "CUDNN_STATUS_NOT_INITIALIZED"},
    {"cuDNN", 1002, "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH"},
    {"cuDNN", 1008, "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED"},
    {"cuDNN", 2000, "CUDNN_STATUS_BAD_PARAM"},
    {"cuDNN", 3003, "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH"},
    {"NCCL", 4, "ncclInvalidArgument"},
    {"NCCL", 5, "ncclInvalidUsage"},
};

/// A bare number means what its name would.
bool read_library_number(const LogLine& log, Match& match) {
  const auto number = leading_int(
      log.line.number_after(" code|error| status|returned|failed with|failed|failure|unknown"));
  const LibraryCode* known = first_where(library_codes, [&](const LibraryCode& entry) {
    return entry.code == number && log.line.has(entry.library);
  });
  if (known == nullptr) return false;
  const auto named = read_line({MatchText(known->name), MatchText(known->name)}, all_signatures());
  if (!named) return false;
  match = *named;
  match.summary += formatted(": error {} ({})", known->code, known->name);
  return true;
}

}  // namespace

std::span<const Signature> library_code_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = "NVML error|NVML status|NVML failure|nvmlInit|NVRTC error|NVRTC "
               "status|nvrtcCompileProgram|cuBLAS error|cuBLAS status|cuBLAS "
               "failure|cublasCreate|cuDNN error|cuDNN status|cuDNN failure|cudnnCreate|NCCL "
               "error|NCCL failure",
       .unless = "exit code|exit status| make: ",
       .read = read_library_number},
      {.says = "CUBLAS_STATUS_ARCH_MISMATCH|CUDNN_STATUS_ARCH_MISMATCH|CUDNN_STATUS_NOT_SUPPORTED_"
               "ARCH_MISMATCH|CUSPARSE_STATUS_ARCH_MISMATCH|CUSOLVER_STATUS_ARCH_MISMATCH|CURAND_"
               "STATUS_ARCH_MISMATCH|requires an architectural feature absent from the device",
       .causes = {no_kernel_image},
       .summary = "a CUDA library does not support this GPU"},
      {.says = "CUDNN_STATUS_VERSION_MISMATCH|SUBLIBRARY_VERSION_MISMATCH",
       .causes = {library_version_conflict},
       .summary = "the parts of cuDNN that were loaded are of different versions"},
      {.says = "SUBLIBRARY_LOADING_FAILED|RUNTIME_PREREQUISITE_MISSING|SUBLIBRARY_UNAVAILABLE",
       .causes = {library_not_found, library_version_conflict},
       .weight = symptom,
       .summary = "cuDNN could not load a library that it needs"},
      {.says = "CUDNN_STATUS_NOT_INITIALIZED|DNN library initialization failed|DNN library is not "
               "found",
       .causes = {library_version_conflict, device_busy, driver_too_old},
       .weight = consequence,
       .summary = "cuDNN could not start"},
      {.says = "CUBLAS_STATUS_NOT_INITIALIZED|CUSPARSE_STATUS_NOT_INITIALIZED|CUSOLVER_STATUS_NOT_"
               "INITIALIZED|Could not create cudnn handle|cuDNN failed to initialize|the library "
               "was not initialized",
       .causes = {library_version_conflict, device_busy},
       .weight = consequence,
       .severity = Severity::warning,
       .summary =
           "a CUDA library could not start; a full GPU or an earlier kernel fault does that too"},
      {.says = "STATUS_ALLOC_FAILED|CUFFT_ALLOC_FAILED|STATUS_ALLOCATION_FAILED|NVRTC_ERROR_OUT_OF_"
               "MEMORY|DEVICE_ALLOCATION_FAILED|the resource allocation failed",
       .weight = harmless,
       .summary = "a CUDA library found too little free memory"},
      {.says = "CUDNN_STATUS_BAD_PARAM|CUBLAS_STATUS_INVALID_VALUE|CUFFT_INVALID_SIZE|"
               "ncclInvalidArgument|ncclInvalidUsage|NVRTC_ERROR_INVALID_INPUT",
       .weight = harmless,
       .summary = "the program passed a CUDA library a wrong argument"},
      {.says = "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE|failed to load builtins",
       .causes = {toolkit_incomplete},
       .weight = symptom,
       .summary = "NVRTC could not load its builtins library"},
      {.says = "NVRTC_ERROR_COMPILATION",
       .weight = harmless,
       .summary = "the kernel's own source does not compile"},
      {.says = "CUBLAS_STATUS_|CUDNN_STATUS_|CUSPARSE_STATUS_|CUSOLVER_STATUS_|CURAND_STATUS_|"
               "CUFFT_INTERNAL_ERROR|CUFFT_EXEC_FAILED|NVRTC_ERROR_|NVML_ERROR_|NVMLError_|"
               "NVJITLINK_ERROR_|ncclUnhandledCudaError|ncclSystemError|ncclInternalError|"
               "ncclRemoteError|unhandled cuda error|NCCL error|NCCL failure|cuBLAS error|cuDNN "
               "error|NVRTC error|NVML error|Failed to initialize NVML|failed to initialize CUDA",
       .unless = "STATUS_SUCCESS|_STATUS_t |NVML_ERROR_NOT_SUPPORTED|NVMLError_NotSupported|NCCL "
                 "error handling|ERROR_HANDLING|include",
       .weight = unexplained,
       .summary = "a CUDA library reported an error"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
