#include "checks/fixes/fixes.hpp"
#include "checks/node/node_facts.hpp"
#include "knowledge/gpu_models.hpp"

namespace doctor::checks {
namespace {

/// The width of a link, or its speed.
struct Dimension {
  std::string_view prefix;
  std::optional<int> ManagedGpu::*now;
  std::optional<int> ManagedGpu::*most;
  std::optional<int> PciGpu::*of_slot;
  int least_by_design;  ///< Of the slots that clouds give.
};

constexpr int widest_link = 16;
constexpr Dimension link_width{"x", &ManagedGpu::pcie_width, &ManagedGpu::pcie_max_width,
                               &PciGpu::slot_width, 8};
constexpr Dimension link_speed{"generation ", &ManagedGpu::pcie_generation,
                               &ManagedGpu::pcie_max_generation, &PciGpu::slot_generation, 3};

Finding bad_link(const ManagedGpu& gpu, const std::string& what, bool is_mild) {
  return about_gpu(Cause::gpu_degraded, gpu, what)
      .as_warning_if(is_mild)
      .needs(is_mild ? Action::watch : Action::replace)
      .fix(advise("Drain the node and reseat the GPU and its riser. If that does not help, try "
                  "another slot."));
}

struct LinkJudge {
  const NodeFacts& facts;
  const GpuStatus& status;
  const ManagedGpu& gpu;
  PciGpu slot;

  std::optional<int> best_of(const ManagedGpu& one, const Dimension& dimension) const {
    return std::ranges::max(facts.states_of(one), {}, dimension.now).*dimension.now;
  }

  Verdict judge(const Dimension& dimension, bool loaded) const {
    const int value = best_of(gpu, dimension).value_or(0);
    int most = (gpu.*dimension.most).value_or(0);
    // NVML's maximum can fall with the link, or be more than a card is wired for.
    if (&dimension == &link_width && gpu.in_virtual_machine != true) {
      most = slot.own_width.value_or(most);
    }
    if (value == 0) return {};
    int of_siblings = 0;
    int better_ones = 0;
    const auto siblings = siblings_of(status, gpu);
    for (const ManagedGpu* other : siblings) {
      const int theirs = best_of(*other, dimension).value_or(0);
      of_siblings = std::max(of_siblings, theirs);
      if (theirs > value) ++better_ones;
    }
    const auto named = [&](int figure) { return formatted("{}{}", dimension.prefix, figure); };
    const std::optional<int> of_slot = slot.*dimension.of_slot;
    const bool has_all_it_can = value >= most || of_slot == value;
    const bool is_virtual = gpu.in_virtual_machine == true;
    std::string evidence =
        formatted("{} it is {}", loaded ? "under load" : "at rest", named(value));
    // Some GPUs narrow their link to save power, and the slot of a virtual machine is made up.
    bool is_sure = loaded && !has_all_it_can;
    if (value < of_siblings) {
      evidence += ", and others of its model are " + named(of_siblings);
      if (has_all_it_can) evidence += "; its slot gives no more";
      is_sure &= !is_virtual || 2 * better_ones > std::ssize(siblings);
    } else if (has_all_it_can) {
      return pass("each PCIe link has what its slot gives");
    } else if (of_slot < value && value >= dimension.least_by_design) {
      return skip("{} of {} may be all that the slot gives, which is not in sight", named(value),
                  named(most));
    } else {
      evidence +=
          ", and it can be " + named(of_slot > value ? std::min(most, of_slot.value_or(0)) : most);
      is_sure &= !is_virtual;
    }
    return found(bad_link(gpu, "has a slow PCIe link", !is_sure).because(evidence));
  }
};

Verdict judge_link(const NodeFacts& facts, const GpuStatus& status, const ManagedGpu& gpu,
                   const Observed<PciBus>& bus) {
  if (facts.driver && facts.driver->is_integrated(gpu.pci)) {
    return skip("not needed: the GPU is integrated");
  }
  LinkJudge judge{facts, status, gpu, {}};
  if (!judge.best_of(gpu, link_width) || !gpu.pcie_max_width) {
    return no_reading(status, gpu, "the link width", [](const ManagedGpu& other) {
      return other.pcie_width && other.pcie_max_width;
    });
  }
  const PciBus seen = bus.value_or({});
  for (const PciGpu& each : seen.gpus) {
    if (each.address == gpu.pci) judge.slot = each;
  }
  // Such a GPU's PCIe link only controls it, and may have one lane. Siblings still count.
  const bool has_cpu_link = knowledge::gpu_model_or_blank(gpu.pci_id).has_cpu_link;
  if (has_cpu_link) {
    judge.slot.slot_width = judge.best_of(gpu, link_width);
    judge.slot.slot_generation = judge.best_of(gpu, link_speed);
  }
  const bool loaded = facts.states_of(gpu).size() > 1;
  Verdict verdict = judge.judge(link_width, loaded);
  // Only the bus tells a card that is wired narrow from a link that has lost lanes.
  const bool needs_bus = judge.best_of(gpu, link_width) < widest_link && !has_cpu_link &&
                         gpu.in_virtual_machine != true;
  if (needs_bus && bus.is_unknown() && verdict.findings.empty()) verdict = not_read(bus.why());
  // An idle link drops to generation 1.
  if (loaded) verdict.add(judge.judge(link_speed, loaded));
  return verdict;
}

Verdict judge_replays(const ManagedGpu& gpu, std::optional<int> replays, int limit) {
  if (!replays || *replays <= limit) return {};
  return found(
      bad_link(gpu, "has to resend many PCIe packets", true)
          .because(formatted("NVML counts {} replays, and the limit is {}", *replays, limit)));
}

Verdict judge_health_pcie(const NodeFacts& facts, const GpuStatus& status,
                          const Hint<PciBus>& bus) {
  // Without the readings under load, a link that only saves power would look narrow.
  if (const Missing* why = first_unknown(facts.driver, facts.stress)) return not_read(*why);
  return judge_each_gpu(status, {NvmlReading::pcie}, [&](const ManagedGpu& gpu) {
    const auto replays = facts.states_of(gpu).back().pcie_replays;
    return judge_link(facts, status, gpu, bus)
        .add(judge_replays(gpu, replays, facts.expected().pcie_replays))
        .add(without_field(status, gpu, "the replays", &ManagedGpu::pcie_replays));
  });
}

}  // namespace

Check health_pcie() {
  return node_check(Level::passive, "Is each PCIe link at its full width and speed, and clean?",
                    judge_health_pcie);
}

}  // namespace doctor::checks
