#include "knowledge/error_codes.hpp"

#include "knowledge/table.hpp"
#include "util/format.hpp"

namespace doctor::knowledge {

std::span<const ErrorCode> cuda_error_codes() { return rows_of<ErrorCode>("error-codes"); }

const ErrorCode* cuda_error(int code) {
  return row_with(cuda_error_codes(), &ErrorCode::code, code);
}

std::string describe_cuda_error(int code) {
  const ErrorCode* known = cuda_error(code);
  if (known == nullptr) return std::to_string(code);
  if (known->driver_name.empty()) return formatted("{} (cudaError{})", code, known->runtime_name);
  return formatted("{} (CUDA_ERROR_{})", code, known->driver_name);
}

}  // namespace doctor::knowledge
