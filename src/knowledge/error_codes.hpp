#pragma once

#include <span>
#include <string>

#include "util/reflect.hpp"

namespace doctor::knowledge {

/// The CUresult values that rules test for. The CUDA runtime uses the same numbers.
enum CudaError : int {
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  stub_library = 34,
  insufficient_driver = 35,
  needs_newer_driver = 36,
  device_unavailable = 46,
  no_device = 100,
  invalid_device = 101,
  no_binary_for_gpu = 209,
  ecc_uncorrectable = 214,
  nvlink_uncorrectable = 220,
  jit_not_found = 221,
  unsupported_ptx = 222,
  jit_disabled = 223,
  not_found = 500,
  system_not_ready = 802,
  driver_mismatch = 803,
  compat_unsupported = 804,
  first_mps_error = 805,
  last_mps_error = 810,
  unknown_error = 999,
};

/// Built in, since a stub or a broken driver can't name its own errors.
struct ErrorCode {
  int code = 0;
  std::string driver_name;   ///< After "CUDA_ERROR_"; empty where only the runtime has it.
  std::string runtime_name;  ///< After "cudaError".
};
BOOST_DESCRIBE_STRUCT(ErrorCode, (), (code, driver_name, runtime_name))

std::span<const ErrorCode> cuda_error_codes();
const ErrorCode* cuda_error(int code);
/// "100 (CUDA_ERROR_NO_DEVICE)"
std::string describe_cuda_error(int code);

}  // namespace doctor::knowledge
