#pragma once

#include <string>
#include <string_view>

#include "formats/fatbin.hpp"
#include "util/binary_kind.hpp"
#include "util/text.hpp"

namespace doctor::formats {

/// What a program, library, object, cubin, PTX file or fatbin holds.
struct Binary {
  std::string format;
  BinaryKind kind;
  GpuCode code;
  /// `code` is just the cubin without kernels that nvcc's link step adds.
  bool code_is_placeholder = false;
  /// Among its data, looked for behind a placeholder. cuFFT is built so.
  GpuCode self_loaded_code;
  Strings needs;
  bool loadable = false;  ///< Whether glibc's loader resolves its needs.
  /// Where the data behind a program starts, as in an AppImage or an installer. Else 0.
  std::uint64_t appended_at = 0;
};

/// From the first few kilobytes.
bool looks_like_binary(std::string_view start);
/// Throws FormatError, also for a file of any other kind.
Binary read_binary(std::string_view bytes, const Peek& peek = copy_of);

}  // namespace doctor::formats
