#include "checks/fixes/fixes.hpp"
#include "checks/node/node_facts.hpp"
#include "knowledge/gpu_models.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

// A GPU with no link up may have no bridge, so only its siblings can show that it should have any.
int links_expected(const GpuStatus& status, const ManagedGpu& gpu) {
  const auto* model = knowledge::gpu_model(gpu.pci_id);
  if (model == nullptr || model->nvlinks == 0 || gpu.mig_instances) return 0;
  int links = gpu.nvlinks_up > 0 ? model->nvlinks : 0;
  for (const ManagedGpu& other : status.gpus) {
    if (other.pci_id == gpu.pci_id) links = std::max(links, other.nvlinks_up);
  }
  return links;
}

Verdict judge_nvlinks(const GpuStatus& status, const ManagedGpu& gpu) {
  if (!gpu.told(NvmlReading::nvlinks)) {
    return no_reading(status, gpu, "the NVLinks", NvmlReading::nvlinks);
  }
  const int expected = links_expected(status, gpu);
  if (gpu.nvlinks_up < expected) {
    return found(about_gpu(Cause::gpu_degraded, gpu, "has NVLinks down")
                     .because(formatted("{} of {} are up", gpu.nvlinks_up, expected))
                     .fix(knowledge::replace_or_reset_gpu(gpu.pci)));
  }
  if (gpu.nvlinks_up > 0) return pass("the NVLinks are up");
  if (std::ranges::any_of(status.gpus, &ManagedGpu::nvlinks_up)) return {};
  return skip("not needed: no NVLink in use");
}

Verdict judge_fabric(const Machine& machine, const ManagedGpu& gpu) {
  if (gpu.fabric_ready != false) return {};
  return found(
      Finding(Cause::fabric_manager_down, "the GPUs wait for the NVSwitch fabric manager")
          .about(SubjectKind::process, "nvidia-fabricmanager")
          .because(formatted("NVML shows GPU {} as not registered with the fabric", gpu.index))
          .fix(on_host(machine, "Start the fabric manager.",
                       {"systemctl restart nvidia-fabricmanager"})));
}

Verdict judge_health_nvlink(const Machine& machine, const GpuStatus& status) {
  return judge_each_gpu(status, [&](const ManagedGpu& gpu) {
    return judge_nvlinks(status, gpu).add(judge_fabric(machine, gpu));
  });
}

}  // namespace

Check health_nvlink() {
  return node_check(Level::passive, "Are the NVLinks up, and is the fabric ready?",
                    judge_health_nvlink);
}

}  // namespace doctor::checks
