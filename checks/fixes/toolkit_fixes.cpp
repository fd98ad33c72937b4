#include "checks/fixes/toolkit_fixes.hpp"

#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

std::string dashed(Version release) { return formatted("{}-{}", release.major, release.minor); }

std::optional<std::string> module_that_fits(const Strings& modules,
                                            std::optional<Version> release) {
  std::optional<std::string> best;
  for (const std::string& module : modules) {
    const auto version = Version::parse(after(module, "/"));
    if (!version || (release && (*version > *release || version->major != release->major)))
      continue;
    if (!best || std::is_gt(compare_dotted(after(module, "/"), after(*best, "/")))) best = module;
  }
  return best;
}

}  // namespace

std::string toolkit_name(const Toolkit& toolkit) {
  return toolkit.version ? formatted("CUDA {} in {}", *toolkit.version, toolkit.root)
                         : "the toolkit in " + toolkit.root;
}

std::optional<Version> fitting_release(const DriverApi& driver) {
  const bool gpu_known = !driver.devices.empty() && driver.devices.front().sm != 0;
  if (!driver.cuda_version) return std::nullopt;
  return knowledge::best_toolkit(
      driver.cuda_version, gpu_known ? std::optional(driver.devices.front().sm) : std::nullopt);
}

Fix use_toolkit(const Session& session, const Toolkit& toolkit) {
  Fix fix = put_first(session, formatted("Use {}.", toolkit_name(toolkit)), "PATH",
                      path::parent(toolkit.nvcc));
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}) {
    if (!session.value(name).empty() && !has(toolkit.found_by, ToolkitLead::parse(name)))
      fix.environment[name] = toolkit.root;
  }
  return fix;
}

std::vector<Fix> use_other_toolkit(const Machine& machine, const Toolkits& toolkits,
                                   const std::function<bool(Version)>& fits) {
  std::vector<const Toolkit*> fitting;
  for (const Toolkit& toolkit : toolkits.all) {
    if (&toolkit != toolkits.active() && toolkit.version && fits(*toolkit.version))
      fitting.push_back(&toolkit);
  }
  std::stable_sort(fitting.begin(), fitting.end(),
                   [](const Toolkit* a, const Toolkit* b) { return a->version > b->version; });
  std::vector<Fix> fixes;
  fixes.reserve(fitting.size());
  for (const Toolkit* toolkit : fitting) {
    // The option outranks the environment, so a trial of the latter would prove nothing.
    fixes.push_back(toolkits.active()->found_through(FoundBy::option)
                        ? advise(formatted("Use {}.", toolkit_name(*toolkit)),
                                 {"cuda-doctor --cuda-home " + word(machine, toolkit->root)})
                        : use_toolkit(machine.or_empty<Session>(), *toolkit));
  }
  return fixes;
}

std::vector<Fix> install_toolkit(const Machine& machine, std::optional<Version> release,
                                 const Strings& modules) {
  if (const auto module = module_that_fits(modules, release)) {
    return {advise("Load this cluster's CUDA module.", {"module load " + *module})};
  }
  const std::string name = release ? formatted("CUDA {}", *release) : "the CUDA toolkit";
  const Fix conda =
      conda_install(machine, formatted("Install {} with conda, which needs no root.", name),
                    release ? formatted("cuda-toolkit cuda-version={}", *release) : "cuda-toolkit");
  if (on_windows(machine)) {
    return {
        as_root(
            machine,
            formatted("Install {} with NVIDIA's installer, and leave its display driver unticked.",
                      name),
            {"explorer https://developer.nvidia.com/cuda-toolkit-archive"}),
        conda};
  }
  const std::string suffix = release ? "-" + dashed(*release) : "";
  // Arch has one toolkit only. Elsewhere the package named just "cuda" would replace the driver
  // too.
  if (family_of(machine) == Family::arch) {
    return release
               ? std::vector{conda}
               : std::vector{install_packages(machine, "Install the CUDA toolkit.", "cuda"), conda};
  }
  const Fix system = install_packages(
      machine,
      formatted("Install {} from NVIDIA's CUDA repository. This leaves the driver alone.", name),
      "cuda-toolkit" + suffix);
  const auto& session = machine.or_empty<Session>();
  return session.root && !session.is_set("CONDA_PREFIX") ? std::vector{system, conda}
                                                         : std::vector{conda, system};
}

Fix install_component(const Machine& machine, const Toolkit& toolkit,
                      std::optional<Version> release, const std::string& component) {
  const std::string description = "Install the package that holds it again.";
  const Family family = family_of(machine);
  const bool apt = family == Family::debian || family == Family::ubuntu;
  if (toolkit.source == ToolkitSource::conda) {
    // conda's cuda-nvcc holds no files itself.
    const std::string packages = component == "nvcc" ? "cuda-nvcc-tools cuda-nvcc-impl"
                                 : component == "nvvm" && release < Version{12, 2}
                                     ? "cuda-nvcc-tools"
                                 : component == "nvvm" ? "cuda-nvvm-tools"
                                                       : "cuda-" + component;
    return conda_install(machine, description,
                         formatted("--force-reinstall {}{}", packages,
                                   release ? formatted(" cuda-version={}", *release) : ""),
                         toolkit.root);
  }
  if (toolkit.source == ToolkitSource::pip) {
    const std::string wheel = component == "cudart-dev"
                                  ? "cuda-runtime"
                                  : (component == "nvvm" ? "nvvm" : "cuda-" + component);
    return advise(
        description,
        {formatted(
            "{} -m pip install --force-reinstall {}", on_windows(machine) ? "python" : "python3",
            word(machine, "nvidia-" + wheel + (release ? formatted("=={}.*", *release) : "")))});
  }
  if (toolkit.source == ToolkitSource::distribution && apt) {
    return as_root(machine, description,
                   {"apt install --reinstall nvidia-cuda-toolkit nvidia-cuda-dev"});
  }
  if (!release || toolkit.source != ToolkitSource::nvidia ||
      !path::is_inside(toolkit.root, "/usr/local") || family == Family::unknown) {
    return advise(
        formatted("Install {} again, with its {} component.", toolkit_name(toolkit), component));
  }
  // nvvm and crt were split from nvcc in CUDA 12.2, and nvvm's package was renamed in 13.0.
  std::string package = "cuda-" + component + (component == "cudart-dev" && !apt ? "el" : "");
  if (is_one_of(component, {"nvvm", "crt"}) && *release < Version{12, 2}) package = "cuda-nvcc";
  if (component == "nvvm" && release->major >= 13) package = "libnvvm";
  package += "-" + dashed(*release);
  return apt ? as_root(machine, description, {"apt install --reinstall " + package})
             : install_packages(machine, description, package);
}

std::string first_error(const ProgramResult& result) {
  std::string line =
      line_with(result.output, {"error", "fatal", "not found", "No such file", "cannot", "denied"});
  if (line.empty()) line = before(result.output, "\n");
  return line.empty() ? "it ended with " + result.ending
                      : shortened(before(line, " The nvcc flag"), 400);
}

}  // namespace doctor::checks
