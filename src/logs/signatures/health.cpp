#include "knowledge/xid_fixes.hpp"
#include "knowledge/xids.hpp"
#include "logs/signatures/signature.hpp"
#include "util/format.hpp"

namespace doctor::logs::signatures {
namespace {

bool read_xid(const LogLine& log, Match& match) {
  const auto parsed = knowledge::parse_xid_line(log.line.text());
  // Databases and X11 have xids too.
  const bool stands_alone = log.line.names().size() <= 3;
  if (!parsed || (!stands_alone && !log.line.has("NVRM|gpu|nvidia|dcgm"))) return false;
  const knowledge::Xid* xid = knowledge::xid(parsed->code);
  if (xid == nullptr) {
    match.means(Weight::unexplained, {}, formatted("the driver reported Xid {}", parsed->code));
    return true;
  }
  const std::string what = formatted("Xid {}: {}", xid->code, xid->name);
  const bool hardware = xid->kind == knowledge::XidClass::hardware;
  if (xid->kind == knowledge::XidClass::application) {
    match.means(Weight::harmless, {}, what + ", which is the running program's fault");
  } else if (!hardware && !xid->disables_gpu()) {
    match.means(Weight::noise, {}, what + ", which leaves the GPU usable");
  } else {
    const bool minor = xid->action == knowledge::XidAction::none;
    match.means(minor ? Weight::consequence : Weight::decisive,
                hardware ? Causes{Cause::gpu_hardware_fault}
                         : Causes{Cause::gpu_hardware_fault, Cause::driver_hang},
                formatted("the GPU reported {}", what));
    match.severity = minor ? Severity::warning : Severity::error;
    match.about(SubjectKind::gpu, parsed->pci);
    match.fixes.push_back(
        knowledge::fix_for_xid(*xid, parsed->pci.empty() ? "" : parsed->pci + ".0"));
  }
  return true;
}

// A healthy nvidia-smi -q lists the same fields, with other values.
bool read_fault_count(const LogLine& log, Match& /*match*/) {
  return leading_int(log.line.number_after("Uncorrectable|Double Bit")).value_or(0) > 0;
}

bool read_link_width(const LogLine& log, Match& match) {
  const MatchText widths(log.surroundings.after("Link Width"));
  const auto lanes = [&](std::string_view field) {
    return leading_int(widths.name_after(field)).value_or(0);
  };
  const int most = lanes("Max");
  const int current = lanes("Current");
  match.summary = formatted("the GPU's PCIe link has {} of its {} lanes", current, most);
  return current > 0 && current < most;
}

/// In nvidia-smi's table, a GPU's first row has its bus id, and ends in its count of uncorrectable
/// errors.
bool read_smi_table(const LogLine& log, Match& match) {
  for (const std::string_view row : lines_of(log.surroundings.after("Volatile Uncorr. ECC"))) {
    const Strings cells = split(trim(after(row, "|"), " |\r"), '|');
    if (cells.size() != 3) continue;
    const bool counts_errors = contains(cells[1], ":") && leading_int(cells[2]).value_or(0) > 0;
    if (!counts_errors && !contains(row, "ERR!")) continue;
    match.summary = counts_errors ? "nvidia-smi counts uncorrectable memory errors"
                                  : "nvidia-smi shows ERR! for a GPU";
    return true;
  }
  return false;
}

}  // namespace

std::span<const Signature> health_signatures() {
  using enum Cause;
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = " Xid", .read = read_xid},
      {.says = "fallen off the bus|GPU is lost|GpuIsLost|GPU requires reset|(GPU Reset "
               "Required)|(Node Reboot Required)|NVML_ERROR_RESET_REQUIRED|does not have the "
               "necessary power cables|infoROM is corrupted",
       .unless = "Required: No",
       .causes = {gpu_hardware_fault},
       .weight = decisive,
       .summary = "the GPU has failed, or is gone from the bus"},
      {.says =
           "Unable to determine the device handle for|RmInitAdapter failed|rm_init_adapter failed",
       .causes = {gpu_hardware_fault, kernel_module_rejected},
       .weight = symptom,
       .summary = "the driver can't bring up a GPU"},
      {.says = "Remapping Failure Occurred: Yes|SRAM Threshold Exceeded: Yes|Pending Page "
               "Blacklist: Yes|uncorrectable ECC error detected|double bit ECC error detected|row "
               "remapping failed",
       .causes = {gpu_hardware_fault},
       .summary = "the GPU's memory is failing"},
      {.says = "DRAM Uncorrectable|SRAM Uncorrectable",
       .causes = {gpu_hardware_fault},
       .weight = symptom,
       .summary = "the GPU has counted uncorrectable memory errors",
       .read = read_fault_count},
      {.says = "HW Slowdown: Active|Thermal Slowdown: Active|Power Brake Slowdown: Active",
       .causes = {gpu_degraded},
       .summary = "the GPU is throttled by heat or its power supply"},
      {.says = "Link Width",
       .nearby = "PCIe Generation|GPU Link Info",
       .causes = {gpu_degraded},
       .read = read_link_width},
      {.says = "Width x1 (downgraded)|Width x2 (downgraded)|Width x4 (downgraded)|Width x8 "
               "(downgraded)",
       .nearby = "nvidia",
       .causes = {gpu_degraded},
       .summary = "the GPU's PCIe link is narrower than it can be"},
      {.says = "blocked for more than|soft lockup",
       .nearby = "[nvidia]|[nvidia_uvm]|task nvidia",
       .causes = {driver_hang, gpu_hardware_fault},
       .weight = symptom,
       .summary = "a process is stuck inside the driver"},
      {.says = "segfault at|general protection|SIGSEGV|Segmentation fault",
       .with = "in libcuda.so|from libcuda.so|x86_64-linux-gnu/libcuda.so|in libnvidia-",
       .causes = {driver_crash},
       .weight = symptom,
       .summary = "a process crashed inside the driver library"},
      {.says = "in cuInit ()",
       .nearby = "SIGSEGV|Segmentation fault|SIGBUS",
       .causes = {driver_crash},
       .weight = symptom,
       .summary = "a process crashed while the driver was starting"},
      {.says = "Volatile Uncorr. ECC",
       .causes = {gpu_hardware_fault},
       .weight = symptom,
       .read = read_smi_table},
      {.says = "<inactive>",
       .with = " Link ",
       .nearby = "GB/s&nvidia|nvlink",
       .causes = {gpu_degraded},
       .weight = consequence,
       .severity = Severity::warning,
       .summary = "some NVLinks are down while others work"},
      {.says = "libcuda.so|nvcuda.dll|nvcuda64.dll",
       .with = "#0 0x|Faulting module",
       .nearby = "SIGSEGV|Segmentation fault|SIGBUS|0xc0000005",
       .causes = {driver_crash},
       .weight = symptom,
       .summary = "a process crashed inside the driver library"},
      {.says = "cuInit|nvidia-smi|cudaGetDeviceCount|cuCtxCreate",
       .with = " hangs | hung |never returns|did not return|timed out| stuck ",
       .unless = "launch timed out",
       .causes = {driver_hang},
       .weight = symptom,
       .summary = "a call into the driver does not return"},
      {.says = " SXid ",
       .with = " Fatal ",
       .unless = "Non-fatal",
       .causes = {gpu_hardware_fault},
       .weight = decisive,
       .summary = "an NVSwitch reported a fatal error"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
