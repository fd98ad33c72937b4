#include "checks/fixes/driver_fixes.hpp"
#include "checks/rules.hpp"

namespace doctor::checks {

Verdict container_gpu_access(const DriverFacts& facts, const Platform& platform,
                             const DriverApi& driver) {
  if (platform.container == Container::none) return skip("not in a container");
  if (driver.works()) return pass("this container ({}) has the GPU", platform.container);
  const DeviceNodes* nodes = facts.find<DeviceNodes>();
  if (!gpu_in_sight(facts) || !module_in_sight(facts) || nodes == nullptr)
    return skip("not checked: the host shows no GPU with a driver");

  const auto& session = facts.or_empty<Session>();
  const DeviceNode* control = nodes->find("/dev/nvidiactl");
  if (control != nullptr && control->access == NodeAccess::forbidden) {
    return found(
        Finding(Cause::container_lost_gpu, "this container has lost the right to use its GPUs")
            .about(SubjectKind::file, control->path)
            .because("/dev/nvidiactl is there, but the container's device cgroup forbids it")
            .because("reloading systemd on the host takes away devices that a container hook had "
                     "granted")
            .fix(on_host(
                facts,
                "Make the links by which systemd knows the GPUs, then restart the container.",
                {"nvidia-ctk system create-dev-char-symlinks --create-all"})));
  }
  Finding finding(Cause::container_no_gpu, "this container was started without the host's GPUs");
  if (!std::ranges::any_of(nodes->nodes, &DeviceNode::is_gpu)) {
    finding.about(SubjectKind::file, "/dev/nvidia0")
        .because("the host has a GPU and a driver, but the container has no /dev/nvidia0");
    if (is_one_of(session.value("NVIDIA_VISIBLE_DEVICES"), {"none", "void"})) {
      finding.about(SubjectKind::variable, "NVIDIA_VISIBLE_DEVICES")
          .because("NVIDIA_VISIBLE_DEVICES is " + session.value("NVIDIA_VISIBLE_DEVICES"));
    }
    return found(finding.fix(give_container_gpus(facts)));
  }
  if (driver.loaded() || !facts.or_empty<DriverLibrary>().versioned.files.empty())
    return pass("this container ({}) has the GPU's device files", platform.container);
  finding.summary = "this container was given the GPUs, but not the driver's CUDA library";
  finding.about(SubjectKind::file, "libcuda.so.1")
      .because("the GPU's device files are there, but libcuda.so.1 is not");
  const std::string capabilities = session.value("NVIDIA_DRIVER_CAPABILITIES");
  if (!capabilities.empty() && !contains_any(capabilities, {"compute", "all"})) {
    finding.about(SubjectKind::variable, "NVIDIA_DRIVER_CAPABILITIES")
        .because(formatted("NVIDIA_DRIVER_CAPABILITIES is {}, without compute", capabilities));
  }
  return found(finding.fix(give_container_gpus(facts)));
}

}  // namespace doctor::checks
