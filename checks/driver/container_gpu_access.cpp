#include "checks/fixes/driver_fixes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_container_gpu_access(const DriverFacts& facts, const DriverApi& driver) {
  const Container runtime = facts.platform.container;
  if (!facts.in_container()) return skip("not in a container");
  if (driver.works()) return pass("this container ({}) has the GPU", runtime);
  if (const Missing* why = first_unknown(facts.nodes, facts.library)) {
    return cannot_tell("{}", why->detail);
  }
  const auto& nodes = facts.nodes;
  if (!facts.gpu_in_sight() || !facts.module_in_sight() || !nodes) {
    return skip("not checked: the host shows no GPU with a driver")
        .rests_on(facts.bus, facts.module);
  }

  const auto& session = facts.session;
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
  if (driver.loaded() || !facts.libraries_seen().empty()) {
    return pass("this container ({}) has the GPU's device files", runtime);
  }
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

}  // namespace

Check container_gpu_access() {
  return {.question = "In a container, was it given the GPUs, and does it still have them?",
          .rule = judge_container_gpu_access,
          .after = {CheckId::module_loaded},
          .provides = "a GPU in this container",
          .only_on = System::linux};
}

}  // namespace doctor::checks
