#include "checks/driver/failures.hpp"
#include "checks/fixes/driver_fixes.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

// A closed GPU node shuts the user out only where no other GPU's is open.
const DeviceNode* closed_node(const DeviceNodes& nodes) {
  const bool some_gpu_open = std::ranges::any_of(nodes.nodes, [](const DeviceNode& node) {
    return node.is_gpu() && node.access == NodeAccess::open;
  });
  return first_where(nodes.nodes, [&](const DeviceNode& node) {
    return node.is_closed() && !(node.is_gpu() && some_gpu_open);
  });
}

Finding shut_out(const DriverFacts& facts, const DeviceNode& node) {
  const auto& session = facts.session;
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
    if (facts.in_container()) {
      return finding.fix(advise(
          formatted("Outside this container: start it again with --group-add {}.", node.group)));
    }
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

// The driver says only "unknown error" where it can't use nvidia-uvm.
Verdict judge_uvm(const DriverFacts& facts, const DeviceNodes& nodes, const CallFailure& failure) {
  const bool node_missing = nodes.find("/dev/nvidia-uvm") == nullptr;
  const bool module_missing =
      facts.module && facts.module->list_readable && !facts.module->uvm_loaded;
  Finding finding(Cause::uvm_unavailable,
                  "the driver's memory module, nvidia-uvm, is not available");
  finding.about(SubjectKind::file, "/dev/nvidia-uvm").because(describe(failure));
  if (module_missing) finding.because("nvidia_uvm is not among the loaded modules");
  if (node_missing) finding.because("there is no /dev/nvidia-uvm");
  if (node_missing || module_missing) {
    return found(finding.fix(on_host(facts, "Load it, and make its device file.",
                                     {"modprobe nvidia_uvm", "nvidia-modprobe -u -c 0"})));
  }
  if (!facts.module || !facts.module->suspended_since_boot) {
    return pass("the GPU's device files are open to this user").rests_on(facts.module);
  }
  return found(
      finding.as(Confidence::likely)
          .because(
              "the machine has been suspended since it booted, which can leave that module stuck")
          .fix(on_host(facts, "Close the programs that use CUDA, and reload it.",
                       {"modprobe -r nvidia_uvm", "modprobe nvidia_uvm"})));
}

Verdict judge_module_device_nodes(const DriverFacts& facts, const Observed<DeviceNodes>& nodes,
                                  const DriverApi& driver, const Observed<PtxRuns>& runs) {
  if (!nodes) return skip("not checked: {}", nodes.why().detail);
  const auto unknown_error = call_returning(driver, runs, knowledge::unknown_error);
  if (driver.works() && !unknown_error) return pass("the driver can open the GPU's device files");
  const DeviceNode* closed = closed_node(*nodes);
  // In a job, a fence around the GPUs is the scheduler's choice.
  const bool scheduler_fence = closed != nullptr && closed->access == NodeAccess::forbidden &&
                               facts.session.in_scheduled_job();
  if (closed != nullptr && !scheduler_fence) return found(shut_out(facts, *closed));
  if (!facts.module_in_sight() || !driver.loaded()) return skip("not checked: needs the driver");
  if (driver.failure && driver.failure->ending != Ending::error) {
    return skip("not checked: the driver does not answer");
  }

  if (nodes->find("/dev/nvidiactl") == nullptr && !facts.session.root && !facts.in_container()) {
    return found(Finding(Cause::device_permission_denied,
                         "the GPU's device files are missing, and only root can make them")
                     .about(SubjectKind::file, "/dev/nvidiactl")
                     .because("the kernel module is loaded, but there is no /dev/nvidiactl")
                     .fix(as_root(facts,
                                  "Have the driver make them. Installing nvidia-modprobe lets it "
                                  "do so for every user.",
                                  {"nvidia-smi"})));
  }
  if (unknown_error) return judge_uvm(facts, *nodes, *unknown_error);
  return pass("the GPU's device files are open to this user");
}

}  // namespace

Check module_device_nodes() {
  return {.question = "Are the GPU's device files there, and open to this user?",
          .rule = judge_module_device_nodes,
          .after = {CheckId::module_version_match, CheckId::container_gpu_access}};
}

}  // namespace doctor::checks
