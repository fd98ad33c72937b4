#include "checks/python_world.hpp"

namespace doctor::testing {

void add_distribution(World& w, const std::string& name, const std::string& version,
                      const Strings& requirements) {
  auto& listed = w.edit<PythonPackages>().distributions;
  // Listed again, it takes the place of the first.
  std::erase_if(listed, [&](const Distribution& each) { return each.name == name; });
  listed.push_back({name, version, site_packages, "pip", requirements});
}

GpuPackage& install_package(World& w, const Keyword& framework, const std::string& name,
                            const std::string& version, std::optional<Version> cuda) {
  w.edit<Interpreter>() = {.path = "/env/python",
                           .kind = {64, "x86_64"},
                           .query = {.succeeded = true},
                           .version = {3, 12},
                           .extension_suffix = ".cpython-312-x86_64-linux-gnu.so",
                           .has_headers = true};
  add_distribution(w, name, version);
  return w.edit<PythonPackages>().gpu_packages.emplace_back(
      GpuPackage{framework, {name, version, site_packages, "pip"}, cuda.has_value(), cuda});
}

GpuPackage& install_torch(World& w) {
  return install_package(w, "torch", "torch", "2.11.0+cu130", Version{13, 0});
}
GpuPackage& install_cpu_torch(World& w) {
  return install_package(w, "torch", "torch", "2.11.0+cpu", {});
}
GpuPackage& install_pycuda(World& w) {
  return install_package(w, "pycuda", "pycuda", "2025.1", Version{13, 0});
}

}  // namespace doctor::testing
