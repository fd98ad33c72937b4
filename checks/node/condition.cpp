#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/node/node.hpp"
#include "knowledge/gpu_models.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

Fix reseat() {
  return advise(
      "Drain the node and reseat the GPU and its riser. If that does not help, try another slot.");
}

std::string slowdown_reasons(std::uint64_t reasons) {
  Strings names;
  // The cap on power (4) is how every GPU runs under full load.
  for (const auto& [bit, name] : {std::pair{0x8U, "hardware slowdown"},
                                  {0x20U, "heat (by the driver)"},
                                  {0x40U, "heat (by the hardware)"},
                                  {0x80U, "the power brake"}}) {
    if ((reasons & bit) != 0) names.emplace_back(name);
  }
  return join(names, ", ");
}

}  // namespace

Verdict health_memory(const NodeFacts& facts, const GpuStatus& status) {
  Verdict verdict = pass("no uncorrected ECC error, and no row or page waits to be retired");
  for (const ManagedGpu& gpu : status.gpus) {
    const ManagedGpu last = states_of(facts, gpu).back();
    const std::uint64_t errors =
        std::max(gpu.uncorrected_ecc_errors, last.uncorrected_ecc_errors).value_or(0);
    if (errors > 0 || gpu.row_remap_failed) {
      verdict.with(about_gpu(Cause::gpu_hardware_fault, gpu, "has uncorrectable memory errors")
                       .because(errors > 0 ? formatted("NVML counts {} since the driver was loaded",
                                                       counted(errors, "uncorrected ECC error"))
                                           : "")
                       .because(gpu.row_remap_failed
                                    ? "a row could not be remapped: it has run out of spares"
                                    : "")
                       .fix(knowledge::replace_or_reset_gpu(gpu.pci)));
    } else if (gpu.retirement_pending) {
      verdict.with(about_gpu(Cause::gpu_hardware_fault, gpu,
                             "has a bad row or page, which its next reset will retire")
                       .as(Severity::warning)
                       .because("NVML shows a pending remapping")
                       .fix(knowledge::replace_or_reset_gpu(gpu.pci)));
    }
  }
  return verdict;
}

Verdict health_xids(const NodeFacts& facts, const KernelLog& log) {
  Verdict verdict = pass("the kernel log has no Xid that needs an admin");
  const Strings& fresh = facts.or_empty<StressRuns>().new_log_lines;
  Strings lines = fresh;
  append(lines, log.lines);
  for (const std::string& line : lines) {
    const auto parsed = knowledge::parse_xid_line(line);
    const knowledge::Xid* xid = parsed ? knowledge::xid(parsed->code) : nullptr;
    if (xid == nullptr || !xid->disables_gpu()) continue;
    const std::string pci = parsed->pci + ".0";
    const ManagedGpu* gpu = facts.or_empty<GpuStatus>().at(pci);
    // A container reads the host's log, with Xids of GPUs that are not its own.
    if (gpu == nullptr && in_container(facts)) continue;
    const auto& runs = facts.or_empty<PtxRuns>().runs;
    const bool works_now = std::ranges::any_of(runs, [&](const KernelRun& run) {
      const Device* device = facts.or_empty<DriverApi>().device(run.device);
      return run.right() && device != nullptr && device->pci == pci;
    });
    // The log does not show a reset, so an earlier Xid condemns only a GPU that no longer answers.
    const Severity severity = has(fresh, line) || gpu == nullptr || gpu->lost
                                  ? Severity::error
                                  : (works_now ? Severity::note : Severity::warning);
    verdict.with(Finding(Cause::gpu_hardware_fault, formatted("a GPU reported Xid {} ({}): {}",
                                                              xid->code, xid->kind, xid->name))
                     .as(severity)
                     .about(SubjectKind::gpu, pci)
                     .because("the kernel log says: " + line)
                     .fix(knowledge::fix_for_xid(*xid, pci)));
  }
  return verdict;
}

Verdict health_pcie(const NodeFacts& facts, const GpuStatus& status) {
  Verdict verdict = pass("each PCIe link has its full width");
  for (const ManagedGpu& gpu : status.gpus) {
    const std::vector<ManagedGpu> states = states_of(facts, gpu);
    const bool loaded = states.size() > 1;
    const auto width = std::ranges::max(states, {}, &ManagedGpu::pcie_width).pcie_width;
    const auto generation =
        std::ranges::max(states, {}, &ManagedGpu::pcie_generation).pcie_generation;
    if (width && (width < gpu.pcie_max_width ||
                  (loaded && generation && generation < gpu.pcie_max_generation))) {
      // Some GPUs also narrow their link to save power.
      verdict.with(about_gpu(Cause::gpu_degraded, gpu, "has a slow PCIe link")
                       .as(loaded ? Severity::error : Severity::warning)
                       .because(formatted(
                           "{} it is generation {} x{}, and it can be generation {} x{}",
                           loaded ? "under load" : "at rest", generation.value_or(0), *width,
                           gpu.pcie_max_generation.value_or(0), gpu.pcie_max_width.value_or(0)))
                       .fix(reseat()));
    }
    if (const auto replays = states.back().pcie_replays; replays > expected(facts).pcie_replays) {
      verdict.with(about_gpu(Cause::gpu_degraded, gpu, "has to resend many PCIe packets")
                       .as(Severity::warning)
                       .because(formatted("NVML counts {} replays, and the limit is {}", *replays,
                                          expected(facts).pcie_replays))
                       .fix(reseat()));
    }
  }
  return verdict;
}

Verdict health_nvlink(const NodeFacts& facts, const GpuStatus& status) {
  Verdict verdict =
      std::ranges::any_of(status.gpus, [](const ManagedGpu& gpu) { return gpu.nvlinks_up > 0; })
          ? pass("the NVLinks are up")
          : skip("not needed: no NVLink in use");
  for (const ManagedGpu& gpu : status.gpus) {
    const auto* model = knowledge::gpu_model(gpu.pci_id);
    int full = model != nullptr && gpu.nvlinks_up > 0 ? model->nvlinks : 0;
    for (const ManagedGpu& other : status.gpus)
      full = std::max(full, model != nullptr && model->nvlinks > 0 && other.pci_id == gpu.pci_id
                                ? other.nvlinks_up
                                : 0);
    if (gpu.nvlinks_up < full && !gpu.mig_instances && !gpu.failure) {
      verdict.with(about_gpu(Cause::gpu_degraded, gpu, "has NVLinks down")
                       .because(formatted("{} of {} are up", gpu.nvlinks_up, full))
                       .fix(knowledge::replace_or_reset_gpu(gpu.pci)));
    }
    if (gpu.fabric_ready == false) {
      verdict.with(
          Finding(Cause::fabric_manager_down, "the GPUs wait for the NVSwitch fabric manager")
              .about(SubjectKind::process, "nvidia-fabricmanager")
              .because(formatted("NVML shows GPU {} as not registered with the fabric", gpu.index))
              .fix(on_host(facts, "Start the fabric manager.",
                           {"systemctl restart nvidia-fabricmanager"})));
    }
  }
  return verdict;
}

Verdict health_throttling(const NodeFacts& facts, const GpuStatus& status) {
  Verdict verdict = pass("");
  int hottest = 0;
  int most_watts = 0;
  for (const ManagedGpu& gpu : status.gpus) {
    const std::vector<ManagedGpu> states = states_of(facts, gpu);
    const ManagedGpu hot = std::ranges::max(states, {}, &ManagedGpu::temperature_c);
    hottest = std::max(hottest, hot.temperature_c.value_or(0));
    most_watts = std::max(most_watts,
                          std::ranges::max(states, {}, &ManagedGpu::power_w).power_w.value_or(0));
    std::uint64_t reasons = 0;
    for (const ManagedGpu& state : states) reasons |= state.throttle_reasons;
    const auto limit =
        expected(facts).temperature_c ? expected(facts).temperature_c : gpu.slowdown_temperature_c;
    const bool too_hot = limit && hot.temperature_c >= limit;
    if (slowdown_reasons(reasons).empty() && !too_hot) continue;
    // The driver's own trimming, and a slowdown of unstated cause, also show briefly on sound GPUs.
    verdict.with(
        about_gpu(Cause::gpu_degraded, gpu, too_hot ? "is too hot" : "is throttled")
            .as(too_hot || (reasons & 0xC0U) != 0 ? Severity::error : Severity::warning)
            .because(slowdown_reasons(reasons).empty()
                         ? ""
                         : "it is slowed by " + slowdown_reasons(reasons))
            .because(formatted("it reached {} C at {} MHz{}", hot.temperature_c.value_or(0),
                               hot.clock_mhz.value_or(0),
                               limit ? formatted(", and the limit is {} C", *limit) : ""))
            .fix(advise("Check the fans, the airflow, the heat sink and the power supplies.")));
  }
  if (verdict.summary.empty())
    verdict.summary = formatted("not throttled; at most {} C and {} W", hottest, most_watts);
  return verdict;
}

}  // namespace doctor::checks
