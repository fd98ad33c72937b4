#include "checks/driver/failures.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

constexpr int xid_off_the_bus = 79;

// A GPU that has just run the kernel correctly has been reset since whatever the log remembers.
bool known_good(const DriverApi& driver, const Observed<PtxRuns>& runs, std::string_view pci) {
  const auto* device =
      first_where(driver.devices, [&](const Device& d) { return d.pci.starts_with(pci); });
  if (device == nullptr) return !driver.devices.empty();
  return runs && std::ranges::any_of(runs->runs, [&](const KernelRun& run) {
           return run.device == device->index && run.right();
         });
}

// These codes have other causes, so an old Xid must not be blamed for them.
bool fails_for_other_reason(const DriverApi& driver, const Observed<PtxRuns>& runs,
                            const Session& session) {
  for (const int code :
       {knowledge::stub_library, knowledge::out_of_memory, knowledge::device_unavailable,
        knowledge::jit_disabled, knowledge::jit_not_found, knowledge::driver_mismatch,
        knowledge::compat_unsupported}) {
    if (call_returning(driver, runs, code)) return true;
  }
  return !driver.loaded() || (driver.devices.empty() && session.is_set("CUDA_VISIBLE_DEVICES") &&
                              !driver.returned(knowledge::unknown_error));
}

void add_fault(Verdict& verdict, const std::string& gpu, const std::string& summary,
               const std::string& evidence, const Fix& fix) {
  const Subject subject{SubjectKind::gpu, gpu};
  if (auto* same = first_where(verdict.findings, [&](const Finding& finding) {
        return has(finding.subjects, subject);
      })) {
    same->because(evidence);
  } else {
    verdict.with(Finding(Cause::gpu_hardware_fault, summary)
                     .about(SubjectKind::gpu, gpu)
                     .because(evidence)
                     .fix(fix));
  }
}

}  // namespace

Verdict health_faults(const DriverFacts& facts, const Observed<PtxRuns>& runs,
                      const Observed<KernelLog>& log, const Observed<GpuStatus>& status) {
  if (!gpu_in_sight(facts) && !status) return skip("not checked: no GPU to ask about");
  const auto& driver = facts.or_empty<DriverApi>();
  const Fix power_cycle = knowledge::fix_for_xid(*knowledge::xid(xid_off_the_bus), "");
  Verdict verdict = pass("no hardware fault is reported");
  for (const PciGpu& gpu : facts.or_empty<PciBus>().gpus) {
    if (gpu.answers) continue;
    add_fault(verdict, gpu.address, "a GPU has fallen off the PCI bus",
              formatted("the device at {} no longer answers", gpu.address), power_cycle);
  }
  if (fails_for_other_reason(driver, runs, facts.or_empty<Session>())) return verdict;

  for (const std::string& line : log.value_or({}).lines) {
    const auto parsed = knowledge::parse_xid_line(line);
    const knowledge::Xid* xid = parsed ? knowledge::xid(parsed->code) : nullptr;
    if (xid == nullptr || !xid->disables_gpu() || known_good(driver, runs, parsed->pci)) continue;
    const std::string gpu = parsed->pci.empty() ? "" : parsed->pci + ".0";
    add_fault(verdict, gpu, formatted("a GPU reported Xid {}: {}", xid->code, xid->name),
              "the kernel log says: " + line, knowledge::fix_for_xid(*xid, gpu));
  }
  for (const ManagedGpu& managed : status.value_or({}).gpus) {
    const auto* device = first_where(
        driver.devices, [&](const Device& d) { return !d.uuid.empty() && d.uuid == managed.uuid; });
    if (device != nullptr ? known_good(driver, runs, device->pci) : !driver.devices.empty())
      continue;
    const std::string gpu = device != nullptr ? gpu_id(*device) : std::to_string(managed.index);
    if (managed.lost && verdict.findings.empty())
      add_fault(verdict, gpu, "a GPU has fallen off the PCI bus",
                formatted("NVML reports GPU {} as lost", managed.index), power_cycle);
    if (managed.row_remap_failed)
      add_fault(verdict, gpu, "a GPU has run out of spare memory rows",
                "NVML reports a failed row remapping", knowledge::replace_or_reset_gpu(gpu));
    if (managed.uncorrected_ecc_errors > 0U) {
      add_fault(verdict, gpu, "a GPU has uncorrectable memory errors",
                formatted("NVML counts {} since the driver was loaded",
                          counted(*managed.uncorrected_ecc_errors, "uncorrected ECC error")),
                knowledge::replace_or_reset_gpu(gpu));
    }
  }
  return verdict;
}

}  // namespace doctor::checks
