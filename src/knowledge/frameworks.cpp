#include "knowledge/frameworks.hpp"

#include "knowledge/releases.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace doctor::knowledge {
namespace {

// The builds for Linux on x86-64. Sources are listed in docs/knowledge.md.
constexpr TorchBuild torch_builds[] = {
    {{2, 0}, {11, 7}, 37, 86},   {{2, 0}, {11, 8}, 37, 90},   {{2, 1}, {11, 8}, 37, 90},
    {{2, 1}, {12, 1}, 50, 90},   {{2, 2}, {11, 8}, 37, 90},   {{2, 2}, {12, 1}, 50, 90},
    {{2, 3}, {11, 8}, 37, 90},   {{2, 3}, {12, 1}, 50, 90},   {{2, 4}, {11, 8}, 37, 90},
    {{2, 4}, {12, 1}, 50, 90},   {{2, 4}, {12, 4}, 50, 90},   {{2, 5}, {11, 8}, 37, 90},
    {{2, 5}, {12, 1}, 50, 90},   {{2, 5}, {12, 4}, 50, 90},   {{2, 6}, {11, 8}, 37, 90},
    {{2, 6}, {12, 4}, 50, 90},   {{2, 6}, {12, 6}, 50, 90},   {{2, 7}, {11, 8}, 37, 90},
    {{2, 7}, {12, 6}, 50, 90},   {{2, 7}, {12, 8}, 75, 120},  {{2, 8}, {12, 6}, 50, 90},
    {{2, 8}, {12, 8}, 70, 120},  {{2, 8}, {12, 9}, 70, 120},  {{2, 9}, {12, 6}, 50, 90},
    {{2, 9}, {12, 8}, 70, 120},  {{2, 9}, {13, 0}, 75, 120},  {{2, 10}, {12, 6}, 50, 90},
    {{2, 10}, {12, 8}, 70, 120}, {{2, 10}, {13, 0}, 75, 120}, {{2, 11}, {12, 6}, 50, 90},
    {{2, 11}, {12, 8}, 75, 120}, {{2, 11}, {13, 0}, 75, 120}, {{2, 12}, {12, 6}, 50, 90},
    {{2, 12}, {13, 0}, 75, 120}, {{2, 12}, {13, 2}, 75, 120}, {{2, 13}, {12, 6}, 50, 90},
    {{2, 13}, {13, 0}, 75, 120}, {{2, 13}, {13, 2}, 75, 120}, {{2, 14}, {12, 6}, 50, 90},
    {{2, 14}, {13, 0}, 75, 120}, {{2, 14}, {13, 2}, 75, 120},
};

bool has_wheel_for(Version torch, Version python) {
  const int oldest = torch >= Version{2, 9} ? 10 : (torch >= Version{2, 5} ? 9 : 8);
  const int newest = torch >= Version{2, 9}
                         ? 99
                         : (torch >= Version{2, 5} ? 13 : (torch >= Version{2, 2} ? 12 : 11));
  return python.major != 3 || (python.minor >= oldest && python.minor <= newest);
}

constexpr std::pair<std::string_view, std::string_view> wheels[] = {
    {"cudart", "cuda-runtime"},   {"nvrtc", "cuda-nvrtc"},
    {"cupti", "cuda-cupti"},      {"cublas", "cublas"},
    {"cudnn", "cudnn"},           {"cufft", "cufft"},
    {"curand", "curand"},         {"cusolver", "cusolver"},
    {"cusparselt", "cusparselt"}, {"cusparse", "cusparse"},
    {"cufile", "cufile"},         {"nccl", "nccl"},
    {"nvjitlink", "nvjitlink"},   {"nvshmem", "nvshmem"},
    {"nvjpeg", "nvjpeg"},         {"npp", "npp"},
};

std::string without_lib(std::string_view name) {
  return lowercase(name.starts_with("lib") ? name.substr(3) : name);
}

}  // namespace

std::optional<TorchBuild> fitting_torch_build(const InstallTarget& target,
                                              std::optional<Version> preferred) {
  std::optional<TorchBuild> best;
  const auto rank = [&](const TorchBuild& build) {
    const bool fully_supported = build.cuda <= target.driver.value_or(build.cuda);
    return std::tuple(build.torch == preferred, build.torch, fully_supported,
                      fully_supported ? build.cuda : Version{-build.cuda.major, -build.cuda.minor});
  };
  for (const TorchBuild& build : torch_builds) {
    const bool fits = driver_runs(target.driver.value_or(build.cuda), build.cuda) &&
                      target.oldest_sm.value_or(build.oldest_sm) >= build.oldest_sm &&
                      target.newest_sm.value_or(0) / 10 <= build.newest_sm / 10 &&
                      has_wheel_for(build.torch, target.python);
    if (fits && (!best || rank(build) > rank(*best))) best = build;
  }
  return best;
}

std::optional<int> fitting_cuda_major(const InstallTarget& target, int oldest) {
  for (int major = toolkit_releases().back().cuda.major; major >= oldest; --major) {
    const auto supports = [&](std::optional<int> sm) {
      const Architecture* gpu = sm ? architecture(*sm) : nullptr;
      return gpu == nullptr || (gpu->first_toolkit.major <= major &&
                                (!gpu->retired() || gpu->last_toolkit.major >= major));
    };
    if ((!target.driver || target.driver->major >= major) && supports(target.oldest_sm) &&
        supports(target.newest_sm))
      return major;
  }
  return std::nullopt;
}

std::string_view wheel_of_library(std::string_view name) {
  const std::string stem = without_lib(name);
  const auto* wheel =
      first_where(wheels, [&](const auto& entry) { return stem.starts_with(entry.first); });
  return wheel != nullptr ? wheel->second : "";
}

std::optional<Version> cuda_of_runtime(std::string_view name) {
  if (name.starts_with("libcudart.so.")) return Version::parse(after(name, ".so."));
  const auto number = name.starts_with("cudart64_") ? leading_int(after(name, "_")) : std::nullopt;
  if (!number) return std::nullopt;
  return *number < 30 ? Version{*number, 0} : Version{*number / 10, *number % 10};
}

bool is_cuda_library(std::string_view name) {
  return !wheel_of_library(name).empty() ||
         starts_with_any(without_lib(name),
                         {"cuda.", "nvcuda.", "nvidia-", "nvml.", "nvvm", "nvtoolsext", "nvinfer",
                          "cutensor", "nvfatbin", "nvcuvid"});
}

}  // namespace doctor::knowledge
