#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "util/text.hpp"

/// The names, versions and requirements of Python packages, after PEP 440, 503 and 508.
namespace doctor {

/// In lower case, with '-' between words.
std::string distribution_name(std::string_view written);
/// "2.8.0" for "2.8.0+cu128".
std::string public_version(std::string_view version);
/// The order of two releases. What follows a '+' does not count.
std::strong_ordering compare_releases(std::string_view a, std::string_view b);

/// The major version of CUDA in a name such as cudf-cu12, cupy-cuda13x or spconv-cu118.
std::optional<int> cuda_major_in_name(std::string_view distribution);
/// Also for one such as faiss-gpu.
bool name_says_gpu(std::string_view distribution);
/// The name of the same package's build for another major version.
std::string name_for_cuda(std::string_view distribution, int major);

/// "jax[cuda12]>=0.4,<0.7"
struct Requirement {
  std::string name;
  Strings extras;
  std::string versions;

  /// A marker is left out, and so is a URL. The name is empty where the text has none.
  explicit Requirement(std::string_view text);

  std::string str() const;
  bool allows(std::string_view version) const;
  /// Whether a later release than this one would be needed.
  bool wants_newer_than(std::string_view version) const;
  bool is_exact() const { return versions.starts_with("==") || versions.starts_with("~="); }
};

}  // namespace doctor
