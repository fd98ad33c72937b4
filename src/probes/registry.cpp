#include <algorithm>

#include "os/system.hpp"
#include "probes/node/validation.hpp"
#include "probes/probe.hpp"
#include "probes/probes.hpp"

namespace doctor::probes {
namespace {

template <class T>
Observed<T> not_on_this_system(const Context&) {
  return Missing{Reason::not_applicable, os::on_windows ? "only on Linux" : "only on Windows"};
}

std::vector<Probe> linux_probes() {
  return {probe(shared_memory, Sees::machine),
          probe(pci_bus, Sees::machine),
          probe(kernel_module, Sees::machine),
          probe(device_nodes, Sees::machine),
          probe(kernel_log, Sees::machine),
          probe(driver_install, Sees::machine),
          probe(driver_library, Sees::environment),
          probe(host_compiler, Sees::environment),
          probe(other_compilers, Sees::environment),
          probe(driver_link, Sees::environment),
          probe(not_on_this_system<DisplayAdapters>, Sees::machine),
          probe(not_on_this_system<VisualStudios>, Sees::machine)};
}

std::vector<Probe> windows_probes() {
  return {probe(display_adapters, Sees::machine),
          probe(windows_pci_bus, Sees::machine),
          probe(visual_studios, Sees::machine),
          probe(windows_driver_library, Sees::environment),
          probe(windows_host_compiler, Sees::environment),
          probe(windows_other_compilers, Sees::environment),
          probe(not_on_this_system<SharedMemory>, Sees::machine),
          probe(not_on_this_system<KernelModule>, Sees::machine),
          probe(not_on_this_system<DeviceNodes>, Sees::machine),
          probe(not_on_this_system<KernelLog>, Sees::machine),
          probe(not_on_this_system<DriverInstall>, Sees::machine),
          probe(not_on_this_system<DriverLink>, Sees::machine)};
}

}  // namespace

std::span<const Probe> all_probes() {
  static const std::vector<Probe> probes = [] {
    std::vector<Probe> all = os::on_windows ? windows_probes() : linux_probes();
    all.insert(
        all.end(),
        {probe(platform, Sees::machine), probe(session, Sees::environment),
         probe(search_paths, Sees::environment), probe(temp_folder, Sees::environment),
         probe(driver_api, Sees::environment), probe(gpu_status, Sees::environment),
         probe(toolkits, Sees::environment), probe(nvcc, Sees::environment),
         probe(declared_attributes, Sees::environment), probe(nvrtc_build, Sees::environment),
         probe(nvcc_build, Sees::environment), probe(ptx_runs, Sees::environment),
         probe(nvrtc_runs, Sees::environment), probe(nvcc_runs, Sees::environment),
         probe(interpreter, Sees::environment), probe(python_packages, Sees::environment),
         probe(python_imports, Sees::environment)});
    return all;
  }();
  return probes;
}

std::span<const Probe> validation_probes() {
  static const std::vector<Probe> probes = [] {
    std::vector<Probe> all{probe(node_status, Sees::environment), probe(node_log, Sees::machine),
                           probe(idle_gpu_runs, Sees::environment),
                           probe(stress_runs, Sees::environment)};
    for (const Probe& general : all_probes()) {
      if (std::ranges::count(all, general.fact, &Probe::fact) == 0) all.push_back(general);
    }
    return all;
  }();
  return probes;
}

}  // namespace doctor::probes
