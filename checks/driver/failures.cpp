#include "checks/driver/failures.hpp"

#include "checks/fixes/fixes.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

Fix report_it(bool windows) {
  if (windows) {
    return advise(
        "See whether Device Manager shows the GPU as disabled or faulty. If not, attach this "
        "report to a ticket.",
        {"cuda-doctor -o cuda-doctor.json"});
  }
  return advise("Attach these two reports to a ticket for your admin or for NVIDIA.",
                {"cuda-doctor -o cuda-doctor.json", "sudo nvidia-bug-report.sh"});
}

Finding finding_for(const CallFailure& failure, bool windows) {
  if (failure.ending == Ending::timed_out) {
    return Finding(Cause::driver_hang, formatted("the driver hangs in {}", failure.call))
        .fix(windows ? advise("Look for errors from nvlddmkm in the Event Viewer. A driver that is "
                              "stuck stays so until a restart loads it again.",
                              {"eventvwr /c:System"})
                     : advise("Look for a GPU error in the kernel log. A driver that is stuck "
                              "stays so until a reboot loads it again.",
                              {"sudo dmesg | grep -i -e NVRM -e Xid"}))
        .fix(advise(
            "Many GPUs without persistence mode can simply be slow to start. Allow more time.",
            {"cuda-doctor --timeout 300"}));
  }
  if (failure.ending == Ending::crashed) {
    return Finding(Cause::driver_crash, formatted("the driver crashes in {}", failure.call))
        .fix(advise("Reinstall the driver, not the toolkit: a damaged or half-upgraded driver "
                    "library is the usual cause."))
        .fix(report_it(windows));
  }
  if (failure.ending == Ending::not_exported) {
    return Finding(Cause::driver_symbol_missing,
                   formatted("the driver library lacks {}", failure.call))
        .fix(advise("Install a current NVIDIA driver: every driver since CUDA 9 (version 384) has "
                    "this function."));
  }
  if (failure.code == knowledge::ecc_uncorrectable ||
      failure.code == knowledge::nvlink_uncorrectable) {
    return Finding(Cause::gpu_hardware_fault, "the GPU reports an uncorrectable hardware error");
  }
  return Finding(
             Cause::driver_error_unknown,
             formatted("the driver fails in {}, and nothing seen here explains it", failure.call))
      .fix(report_it(windows))
      .as_symptom();
}

}  // namespace

std::string describe(const CallFailure& failure) {
  const std::string call = failure.call.empty() ? "the worker" : failure.call;
  switch (failure.ending) {
    case Ending::not_exported: return formatted("{} is not in the library", call);
    case Ending::crashed: return formatted("{} ended its process with {}", call, failure.detail);
    case Ending::timed_out:
      return formatted("{} had not returned after {:.1f} s", call,
                       static_cast<double>(failure.elapsed_ms) / 1000);
    default:
      return failure.code == 0
                 ? formatted("{} failed: {}", call, failure.detail)
                 : formatted("{} returned {}", call, knowledge::describe_cuda_error(failure.code));
  }
}

std::string gpu_name(const Device& device) {
  const std::string details(trim(device.name + ", " + device.pci, ", "));
  return details.empty() ? formatted("GPU {}", device.index)
                         : formatted("GPU {} ({})", device.index, details);
}

std::string gpu_id(const Device& device) {
  return device.pci.empty() ? std::to_string(device.index) : device.pci;
}

Verdict judge_failure(const CallFailure& failure, const DriverApi& driver, const Device* device) {
  if (failure.ending == Ending::timed_out && !failure.hung())
    return cannot_tell("the deadline came first: {}", describe(failure));
  if (failure.call.empty()) return cannot_tell("{}", describe(failure));
  Finding finding = finding_for(failure, path::is_windows(driver.loaded_path));
  if (device != nullptr) {
    finding.about(SubjectKind::gpu, gpu_id(*device))
        .because(formatted("{}: {}", gpu_name(*device), describe(failure)));
  } else {
    finding.because(describe(failure));
  }
  if (finding.is(Cause::gpu_hardware_fault))
    return found(
        finding.fix(knowledge::replace_or_reset_gpu(device != nullptr ? gpu_id(*device) : "")));
  if (driver.loaded())
    finding.about(SubjectKind::file, driver.loaded_path)
        .because("the driver library is " + driver.loaded_path);
  return found(finding);
}

void add_gpu_verdict(Verdict& all, const Verdict& one) {
  for (const Finding& finding : one.findings) {
    // Symptoms stay apart, as each GPU's may have its own explanation; a broken GPU is its own
    // fault.
    Finding* same = finding.symptom || finding.is(Cause::gpu_hardware_fault)
                        ? nullptr
                        : first_where(all.findings, [&](const Finding& f) {
                            return f.cause == finding.cause && f.summary == finding.summary;
                          });
    if (same == nullptr) {
      all.with(finding);
      continue;
    }
    for (const Subject& subject : finding.subjects) same->about(subject.kind, subject.id);
    for (const std::string& line : finding.evidence) same->because(line);
  }
  if (one.status == CheckStatus::error && all.status != CheckStatus::fail) {
    all.status = one.status;
    all.summary = one.summary;
  }
}

}  // namespace doctor::checks
