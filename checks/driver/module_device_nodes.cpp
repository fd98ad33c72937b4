#include "checks/driver/failures.hpp"
#include "checks/fixes/driver_fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

// A closed GPU node shuts the user out only where no other GPU's is open.
const DeviceNode* closed_node(const DeviceNodes& nodes) {
  const bool some_gpu_open = std::ranges::any_of(nodes.nodes, [](const DeviceNode& node) {
    return node.is_gpu() && node.access == NodeAccess::open;
  });
  return first_where(nodes.nodes, [&](const DeviceNode& node) {
    return node.access != NodeAccess::open && !(node.is_gpu() && some_gpu_open);
  });
}

Finding shut_out(const DriverFacts& facts, const DeviceNode& node) {
  const auto& session = facts.or_empty<Session>();
  Finding finding(Cause::device_permission_denied,
                  formatted("this user may not open {}", node.path));
  finding.about(SubjectKind::file, node.path);
  if (node.access == NodeAccess::forbidden) {
    return finding.because("its mode allows it, but this process's device cgroup does not")
        .fix(advise("Start the program where it is granted a GPU: in a job that asked for one, or "
                    "in a service whose DeviceAllow= lists the nvidia devices."));
  }
  finding.because(formatted("{} has mode {:04o} and group {}", node.path, node.mode, node.group));
  constexpr int group_read_write = 060;
  if ((node.mode & group_read_write) == group_read_write && node.group != "root" &&
      !has(session.groups, node.group)) {
    finding.because(formatted("user {} is not in that group", session.user));
    if (in_container(facts))
      return finding.fix(advise(
          formatted("Outside this container: start it again with --group-add {}.", node.group)));
    return finding.fix(as_root(
        facts, "Join that group, then log out and in again.",
        {formatted("usermod -aG {} {}", word(facts, node.group), word(facts, session.user))}));
  }
  return finding.fix(
      on_host(facts,
              "Open the device files to all users, as is the driver's default. "
              "NVreg_DeviceFileMode in /etc/modprobe.d sets their mode at boot.",
              {"sh -c 'chmod a+rw /dev/nvidiactl /dev/nvidia-uvm /dev/nvidia[0-9]*'"}));
}

}  // namespace

Verdict module_device_nodes(const DriverFacts& facts, const DeviceNodes& nodes,
                            const DriverApi& driver, const Observed<PtxRuns>& runs) {
  const auto unknown = call_returning(driver, runs, knowledge::unknown_error);
  if (driver.works() && !unknown) return pass("the driver can open the GPU's device files");
  const DeviceNode* closed = closed_node(nodes);
  // In a job, a fence around the GPUs is the scheduler's choice.
  const bool scheduler_fence = closed != nullptr && closed->access == NodeAccess::forbidden &&
                               facts.or_empty<Session>().in_scheduled_job();
  if (closed != nullptr && !scheduler_fence) return found(shut_out(facts, *closed));
  if (!module_in_sight(facts) || !driver.loaded()) return skip("not checked: needs the driver");
  if (driver.failure && driver.failure->ending != Ending::error)
    return skip("not checked: the driver does not answer");

  if (nodes.find("/dev/nvidiactl") == nullptr && !facts.or_empty<Session>().root &&
      !in_container(facts)) {
    return found(Finding(Cause::device_permission_denied,
                         "the GPU's device files are missing, and only root can make them")
                     .about(SubjectKind::file, "/dev/nvidiactl")
                     .because("the kernel module is loaded, but there is no /dev/nvidiactl")
                     .fix(as_root(facts,
                                  "Have the driver make them. Installing nvidia-modprobe lets it "
                                  "do so for every user.",
                                  {"nvidia-smi"})));
  }
  if (!unknown) return pass("the GPU's device files are open to this user");
  const auto& module = facts.or_empty<KernelModule>();
  const bool node_missing = nodes.find("/dev/nvidia-uvm") == nullptr;
  const bool module_missing = module.list_readable && !module.uvm_loaded;
  Finding finding(Cause::uvm_unavailable,
                  "the driver's memory module, nvidia-uvm, is not available");
  finding.about(SubjectKind::file, "/dev/nvidia-uvm").because(describe(*unknown));
  if (node_missing || module_missing) {
    return found(finding.because(module_missing ? "nvidia_uvm is not among the loaded modules" : "")
                     .because(node_missing ? "there is no /dev/nvidia-uvm" : "")
                     .fix(on_host(facts, "Load it, and make its device file.",
                                  {"modprobe nvidia_uvm", "nvidia-modprobe -u -c 0"})));
  }
  if (!module.suspended_since_boot) return pass("the GPU's device files are open to this user");
  return found(
      finding.as(Confidence::likely)
          .because(
              "the machine has been suspended since it booted, which can leave that module stuck")
          .fix(on_host(facts, "Close the programs that use CUDA, and reload it.",
                       {"modprobe -r nvidia_uvm", "modprobe nvidia_uvm"})));
}

}  // namespace doctor::checks
