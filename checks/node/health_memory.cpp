#include "checks/node/node_facts.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_gpu_memory(const NodeFacts& facts, const GpuStatus& status, const ManagedGpu& gpu) {
  const auto errors =
      std::max(gpu.uncorrected_ecc_errors, facts.states_of(gpu).back().uncorrected_ecc_errors);
  const Fix reset = knowledge::replace_or_reset_gpu(gpu.pci);
  Finding broken = about_gpu(Cause::gpu_hardware_fault, gpu, "has uncorrectable memory errors");
  if (errors && *errors > 0) {
    broken.because(formatted("NVML counts {} since the driver was loaded",
                             counted(*errors, "uncorrected ECC error")));
  }
  if (gpu.row_remap_failed) broken.because("a row could not be remapped: it has run out of spares");
  if (!broken.evidence.empty()) return found(broken.fix(reset));
  if (gpu.retirement_pending) {
    return found(about_gpu(Cause::gpu_hardware_fault, gpu,
                           "has a bad row or page, which its next reset will retire")
                     .as(Severity::warning)
                     .because("NVML shows a pending remapping")
                     .fix(reset));
  }
  if (errors && gpu.told(NvmlReading::retirement)) {
    return pass("no uncorrected ECC error, and no row or page waits to be retired");
  }
  if (errors) {
    return pass("no uncorrected ECC error")
        .add(no_reading(status, gpu, "the retired rows", NvmlReading::retirement));
  }
  if (gpu.ecc == false) return skip("not checked: ECC is off on GPU {}", gpu.index);
  return without_field(status, gpu, "the ECC errors", &ManagedGpu::uncorrected_ecc_errors);
}

Verdict judge_health_memory(const NodeFacts& facts, const GpuStatus& status) {
  const auto judge = [&](const ManagedGpu& gpu) { return judge_gpu_memory(facts, status, gpu); };
  return judge_each_gpu(status, judge).rests_on(facts.driver, facts.stress);
}

}  // namespace

Check health_memory() {
  return node_check(Level::passive,
                    "Is each GPU free of uncorrected ECC errors and of rows to retire?",
                    judge_health_memory);
}

}  // namespace doctor::checks
