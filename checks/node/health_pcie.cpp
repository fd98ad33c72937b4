#include "checks/fixes/fixes.hpp"
#include "checks/node/node_facts.hpp"

namespace doctor::checks {
namespace {

Fix reseat() {
  return advise(
      "Drain the node and reseat the GPU and its riser. If that does not help, try another slot.");
}

Verdict judge_link(const GpuStatus& status, const std::vector<ManagedGpu>& states) {
  const ManagedGpu& gpu = states.front();
  const bool loaded = states.size() > 1;
  const auto width = std::ranges::max(states, {}, &ManagedGpu::pcie_width).pcie_width;
  const auto generation =
      std::ranges::max(states, {}, &ManagedGpu::pcie_generation).pcie_generation;
  if (!width || !gpu.pcie_max_width) {
    return no_reading(status, gpu, "the link width", [](const ManagedGpu& other) {
      return other.pcie_width && other.pcie_max_width;
    });
  }
  const bool slow = loaded && generation && generation < gpu.pcie_max_generation;
  if (width >= gpu.pcie_max_width && !slow) return pass("each PCIe link has its full width");

  const auto link = [](std::optional<int> speed, int lanes) {
    return speed ? formatted("generation {} x{}", *speed, lanes) : formatted("x{}", lanes);
  };
  const std::string state = formatted("it is {}, and it can be {}", link(generation, *width),
                                      link(gpu.pcie_max_generation, *gpu.pcie_max_width));
  Finding finding = about_gpu(Cause::gpu_degraded, gpu, "has a slow PCIe link").fix(reseat());
  if (loaded) return found(finding.because("under load " + state));
  // Some GPUs also narrow their link to save power.
  return found(finding.as(Severity::warning).because("at rest " + state));
}

Verdict judge_replays(const ManagedGpu& gpu, std::optional<int> replays, int limit) {
  if (!replays || *replays <= limit) return {};
  return found(
      about_gpu(Cause::gpu_degraded, gpu, "has to resend many PCIe packets")
          .as(Severity::warning)
          .because(formatted("NVML counts {} replays, and the limit is {}", *replays, limit))
          .fix(reseat()));
}

Verdict judge_health_pcie(const NodeFacts& facts, const GpuStatus& status) {
  // Without the readings under load, a link that only saves power would look narrow.
  if (const Missing* why = first_unknown(facts.driver, facts.stress)) return not_read(*why);
  return judge_each_gpu(status, [&](const ManagedGpu& gpu) {
    const std::vector<ManagedGpu> states = facts.states_of(gpu);
    return judge_link(status, states)
        .add(judge_replays(gpu, states.back().pcie_replays, facts.expected().pcie_replays))
        .add(without_field(status, gpu, "the replays", &ManagedGpu::pcie_replays));
  });
}

}  // namespace

Check health_pcie() {
  return node_check(Level::passive, "Is each PCIe link at its full width and speed, and clean?",
                    judge_health_pcie);
}

}  // namespace doctor::checks
