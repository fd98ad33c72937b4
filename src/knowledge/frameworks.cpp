#include "knowledge/frameworks.hpp"

#include "knowledge/table.hpp"
#include "util/format.hpp"
#include "util/requirement.hpp"

namespace doctor::knowledge {

std::span<const NvidiaLibrary> nvidia_libraries() {
  return rows_of<NvidiaLibrary>("nvidia-libraries");
}

const NvidiaLibrary* nvidia_library(std::string_view name) {
  if (name.starts_with("lib")) name = after(name, "lib");
  const std::string stem = lowercase(name);
  // The rows are sorted, so the last that fits is the longest.
  const NvidiaLibrary* longest = nullptr;
  for (const NvidiaLibrary& library : nvidia_libraries()) {
    if (stem.starts_with(library.start)) longest = &library;
  }
  return longest;
}

const NvidiaLibrary* library_in_wheel(std::string_view distribution) {
  if (!distribution.starts_with("nvidia-")) return nullptr;
  const std::string_view wheel = before(after(distribution, "-"), "-cu1");
  const auto libraries = nvidia_libraries();
  return first_where(libraries, [&](const NvidiaLibrary& each) { return each.wheel == wheel; });
}

std::vector<const NvidiaLibrary*> libraries_required(const std::string& requirement) {
  const Requirement wanted(requirement);
  std::vector<const NvidiaLibrary*> libraries{library_in_wheel(wanted.name)};
  for (const std::string& extra : wanted.name == "cuda-toolkit" ? wanted.extras : Strings{}) {
    libraries.push_back(nvidia_library(extra));
  }
  std::erase_if(libraries, [](const auto* each) { return each == nullptr || each->wheel.empty(); });
  return libraries;
}

std::optional<int> cuda_major_required(const std::string& requirement) {
  const Requirement wanted(requirement);
  const NvidiaLibrary* library = library_in_wheel(wanted.name);
  if (library == nullptr && wanted.name != "cuda-toolkit") return std::nullopt;
  if (const auto major = cuda_major_in_name(wanted.name)) return major;
  if (library != nullptr && !library->follows_cuda) return std::nullopt;
  for (const std::string& clause : split(wanted.versions, ',')) {
    if (starts_with_any(clause, {"==", "~=", ">="})) return leading_int(trim(clause, "=~>"));
  }
  return std::nullopt;
}

bool is_driver_library(std::string_view name) {
  return starts_with_any(name, {"libcuda.so", "libnvidia-", "nvcuda.dll", "nvml.dll"});
}

bool is_cuda_library(std::string_view name) { return nvidia_library(name) != nullptr; }

std::optional<Version> cuda_of_runtime(std::string_view name) {
  if (name.starts_with("libcudart.so.")) return Version::parse(after(name, ".so."));
  if (!name.starts_with("cudart64_")) return std::nullopt;
  const auto number = leading_int(after(name, "_"));
  if (!number) return std::nullopt;
  if (*number < 30) return Version{*number, 0};
  return Version{*number / 10, *number % 10};
}

std::optional<Version> cuda_of_library(std::string_view name) {
  if (!starts_with_any(name,
                       {"libcudart.", "libcudart-", "libcublas.", "libcublas-", "libnvrtc."})) {
    return cuda_of_runtime(name);
  }
  return Version::parse(after(name, ".so."));
}

}  // namespace doctor::knowledge
