#include "os/system.hpp"
#include "probes/probes.hpp"
#include "util/format.hpp"

namespace doctor::probes {
namespace {

BinaryKind own_kind() {
#if defined(__x86_64__) || defined(_M_X64)
  return {64, "x86_64"};
#elif defined(__aarch64__) || defined(_M_ARM64)
  return {64, "aarch64"};
#elif defined(__powerpc64__)
  return {64, "ppc64"};
#else
#error "CUDA does not run on this CPU"
#endif
}

Container container_of(const Context& context) {
  const auto& [files, environment] = std::tie(context.files, context.environment);
  if (environment.is_set("APPTAINER_CONTAINER") || environment.is_set("SINGULARITY_CONTAINER") ||
      files.exists("/.singularity.d")) {
    return Container::apptainer;
  }
  const std::string cgroups = files.text("/proc/1/cgroup");
  if (environment.is_set("KUBERNETES_SERVICE_HOST") || contains(cgroups, "kubepods"))
    return Container::kubernetes;
  if (files.exists("/run/.containerenv") || environment.value("container") == "podman")
    return Container::podman;
  if (files.exists("/.dockerenv") || contains(cgroups, "/docker")) return Container::docker;
  return environment.is_set("container") ? Container::other : Container::none;
}

}  // namespace

Observed<Platform> platform(const Context& context) {
  const os::SystemInfo system = os::system_info();
  if (os::on_windows)
    return Platform{.os = os::on_windows ? System::windows : System::linux,
                    .native = own_kind(),
                    .host = system.host_name,
                    .kernel = system.kernel_release};
  std::string release = context.files.text("/etc/os-release");
  if (release.empty()) release = context.files.text("/usr/lib/os-release");
  // In a pod the host name is the pod's; the manifests pass the node's.
  const std::string node_name =
      context.environment.value(context.environment.is_set("KUBERNETES_SERVICE_HOST") &&
                                        context.environment.is_set("NODE_NAME")
                                    ? "NODE_NAME"
                                    : "SLURMD_NODENAME");
  // WSL 1 imitates a kernel named "...-Microsoft"; WSL 2 runs one named "...-microsoft-standard".
  const bool wsl2 =
      contains(system.kernel_release, "microsoft") || context.files.exists("/dev/dxg");
  const Strings relatives = words_of(value_of_key(release, "ID_LIKE", '='));
  return Platform{
      .os = os::on_windows ? System::windows : System::linux,
      .native = own_kind(),
      .host = node_name.empty() ? system.host_name : node_name,
      .kernel = system.kernel_release,
      .distribution = value_of_key(release, "ID", '='),
      .distribution_like = {relatives.begin(), relatives.end()},
      .distribution_version = value_of_key(release, "VERSION_ID", '='),
      .glibc = Version::parse(system.c_library_version),
      .container = container_of(context),
      .wsl = contains(system.kernel_release, "Microsoft") ? 1 : (wsl2 ? 2 : 0),
      .tegra = context.files.exists("/etc/nv_tegra_release") ||
               contains(context.files.text("/proc/device-tree/compatible"), "nvidia,tegra"),
  };
}

}  // namespace doctor::probes
