#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/reflect.hpp"
#include "util/version.hpp"

namespace doctor::knowledge {

/// checks/data/tables/nvidia-libraries.toml explains the members.
struct NvidiaLibrary {
  std::string start;
  std::string wheel;
  bool own_releases = false;
  bool follows_cuda = false;
  bool in_conda = false;
};
BOOST_DESCRIBE_STRUCT(NvidiaLibrary, (), (start, wheel, own_releases, follows_cuda, in_conda))

std::span<const NvidiaLibrary> nvidia_libraries();
/// By a file's name. Null for any other library.
const NvidiaLibrary* nvidia_library(std::string_view name);
/// By a distribution's name, such as nvidia-cublas-cu12. Null for any other.
const NvidiaLibrary* library_in_wheel(std::string_view distribution);
/// Those that a requirement on one of NVIDIA's wheels, or on extras of cuda-toolkit, brings.
std::vector<const NvidiaLibrary*> libraries_required(const std::string& requirement);
/// None where it is no such requirement, or allows any.
std::optional<int> cuda_major_required(const std::string& requirement);
/// The driver's own, which no package brings.
bool is_driver_library(std::string_view name);
/// Whether a file's name is that of one of NVIDIA's libraries, on Linux or Windows.
bool is_cuda_library(std::string_view name);
/// The release that a runtime library's name gives: libcudart.so.12, cudart64_12.dll,
/// cudart64_102.dll.
std::optional<Version> cuda_of_runtime(std::string_view name);
/// The same for cuBLAS and NVRTC too, and for a copy with a hash in its name.
std::optional<Version> cuda_of_library(std::string_view name);

}  // namespace doctor::knowledge
