#pragma once

#include <optional>
#include <string_view>

#include "util/version.hpp"

namespace doctor::knowledge {

struct TorchBuild {
  Version torch;
  Version cuda;
  int oldest_sm;
  int newest_sm;
};

/// What an install line must fit. Each is left out where it is not known.
struct InstallTarget {
  std::optional<Version> driver;
  std::optional<int> oldest_sm;
  std::optional<int> newest_sm;
  Version python;
};

/// A build of the `preferred` release where one fits; else of the newest release that has one.
std::optional<TorchBuild> fitting_torch_build(const InstallTarget& target,
                                              std::optional<Version> preferred);
/// The newest of CUDA 11, 12 and 13, from `oldest` on, that fits driver and GPUs.
std::optional<int> fitting_cuda_major(const InstallTarget& target, int oldest);

/// Whether a file's name is that of one of NVIDIA's libraries, on Linux or Windows.
bool is_cuda_library(std::string_view name);
/// The release that a runtime library's name gives: libcudart.so.12, cudart64_12.dll,
/// cudart64_102.dll.
std::optional<Version> cuda_of_runtime(std::string_view name);
/// The stem of the wheel that holds a library: "cublas" for "libcublasLt.so.12". Empty where none
/// does.
std::string_view wheel_of_library(std::string_view name);

}  // namespace doctor::knowledge
