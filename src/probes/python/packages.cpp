#include "os/system.hpp"
#include "probes/probes.hpp"
#include "probes/python/frameworks.hpp"
#include "probes/toolkit/layout.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

std::optional<Framework> framework_of(const Distribution& distribution) {
  const std::string& name = distribution.name;
  // Builds for other makers' GPUs are none of the doctor's business.
  if (contains_any(name + distribution.version, {"rocm", "xpu"})) return std::nullopt;
  if (name.starts_with("cupy-cuda")) return Framework::cupy;
  if (is_one_of(name, {"tensorflow-cpu", "tensorflow-gpu", "tf-nightly"}))
    return Framework::tensorflow;
  if (name == "onnxruntime-gpu") return Framework::onnxruntime;
  // Most who have Numba itself use it for the CPU.
  if (name.starts_with("numba"))
    return name == "numba-cuda" ? std::optional(Framework::numba) : std::nullopt;
  return enum_named<Framework>(name);
}

bool bears_on_gpu(const Distribution& distribution) {
  return framework_of(distribution) ||
         starts_with_any(distribution.name, {"nvidia-", "jax-cuda"}) ||
         is_one_of(distribution.name, {"torchvision", "torchaudio", "jaxlib", "numba", "numpy",
                                       "pip", "pytools", "mako"});
}

void add_distributions(const os::Files& files, const std::string& folder,
                       std::vector<Distribution>& found) {
  for (const auto& entry : files.list(folder).value_or({})) {
    if (!entry.name.ends_with(".dist-info") && !entry.name.ends_with(".egg-info")) continue;
    const std::string_view stem = std::string_view(entry.name).substr(0, entry.name.rfind('.'));
    Distribution distribution{.name = replace_all(lowercase(before(stem, "-")), "_", "-"),
                              .version = std::string(before(after(stem, "-"), "-")),
                              .folder = folder};
    // An earlier folder's copy is the one that Python imports.
    if (!bears_on_gpu(distribution) || std::ranges::any_of(found, [&](const Distribution& seen) {
          return seen.name == distribution.name;
        }))
      continue;
    distribution.installer = trim(files.text(formatted("{}/{}/INSTALLER", folder, entry.name), 64));
    // PyPI allows no "+cu130" in a version, so there the build shows only in the package's own
    // files.
    if (distribution.name.starts_with("torch")) {
      const std::string own = value_of_key(
          files.text(formatted("{}/{}/version.py", folder, distribution.name)), "__version__", '=');
      if (own.starts_with(before(distribution.version, "+"))) distribution.version = own;
    }
    found.push_back(std::move(distribution));
  }
}

}  // namespace

Observed<PythonPackages> python_packages(const Context& context, const Platform& platform,
                                         const Interpreter& python,
                                         const Observed<Toolkits>& toolkits) {
  if (python.query.timed_out)
    return Missing{Reason::timed_out, python.path + " did not answer before the deadline"};
  if (!python.query.succeeded) return Missing{Reason::blocked, "needs a Python that runs"};
  PythonPackages packages;
  const Loader loader(context, platform);
  PythonEnvironment environment{context, loader, python, packages};
  for (const std::string& folder : python.module_folders) {
    add_distributions(context.files, folder, packages.distributions);
    append(environment.wheel_libraries, context.files.matching(folder, "nvidia/*/lib"));
    append(environment.wheel_libraries, context.files.matching(folder, "cusparselt/lib"));
  }
  for (const Toolkit& toolkit : toolkits.value_or({}).all)
    append(environment.toolkit_libraries, library_folders_of(context.files, toolkit.root));
  append(environment.toolkit_libraries, os::on_windows
                                            ? usual_dll_folders(context)
                                            : library_folders_of(context.files, "/usr/local/cuda"));

  for (const Distribution& distribution : packages.distributions) {
    const auto framework = framework_of(distribution);
    if (!framework || std::ranges::any_of(packages.gpu_packages, [&](const GpuPackage& seen) {
          return seen.framework == *framework;
        }))
      continue;
    packages.gpu_packages.push_back(describe_package(environment, *framework, distribution));
  }
  std::ranges::sort(packages.gpu_packages, {}, &GpuPackage::framework);
  return packages;
}

}  // namespace doctor::probes
