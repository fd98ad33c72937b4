#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

constexpr int mode_prohibited = 2;
constexpr int mode_exclusive = 3;

Finding mps_down(const Session& session, const CallFailure& failure) {
  Finding finding(Cause::device_busy, "programs are sent to an MPS daemon that does not answer");
  finding.about(SubjectKind::process, "nvidia-cuda-mps-control").because(describe(failure));
  if (session.is_set("CUDA_MPS_PIPE_DIRECTORY")) {
    finding.because("CUDA_MPS_PIPE_DIRECTORY is " + session.value("CUDA_MPS_PIPE_DIRECTORY"));
    if (!session.in_scheduled_job())
      finding.fix(set_variable("Do without MPS.", "CUDA_MPS_PIPE_DIRECTORY", std::nullopt));
  }
  return finding.fix(advise("Restart the MPS daemon, as the user who owns it.",
                            {"echo quit | nvidia-cuda-mps-control", "nvidia-cuda-mps-control -d"}));
}

std::optional<Finding> why_refused(const DriverFacts& facts, const Device& device,
                                   const CallFailure& failure, const ManagedGpu* managed) {
  const bool full =
      failure.returned(knowledge::out_of_memory) && !facts.or_empty<Session>().address_limit;
  const bool exclusive =
      device.compute_mode == mode_exclusive && failure.returned(knowledge::invalid_device);
  const bool prohibited = device.compute_mode == mode_prohibited && failure.ending == Ending::error;
  if (!full && !exclusive && !prohibited && !failure.returned(knowledge::device_unavailable))
    return std::nullopt;

  const std::string_view state =
      prohibited ? "set to refuse all programs"
                 : (full ? "busy: its memory is full" : "busy with another program");
  Finding finding(Cause::device_busy,
                  formatted("GPU {} was not tested, as it is {}", device.index, state));
  finding.about(SubjectKind::gpu, gpu_id(device))
      .because(formatted("{}: {}", gpu_name(device), describe(failure)));
  if (prohibited) {
    return finding.because("its compute mode is Prohibited")
        .fix(on_host(facts, "Allow programs on it.",
                     {"nvidia-smi -c DEFAULT -i " + word(facts, gpu_id(device))}));
  }
  if (device.compute_mode == mode_exclusive)
    finding.because("its compute mode is Exclusive Process: one program at a time");
  if (managed != nullptr) {
    if (full && managed->free_bytes) finding.because(byte_size(*managed->free_bytes) + " are free");
    for (const GpuProcess& process : managed->processes) {
      finding.about(SubjectKind::process, std::to_string(process.pid))
          .because(formatted("process {}{} holds {}", process.pid,
                             process.name.empty() ? "" : " (" + process.name + ")",
                             byte_size(process.memory_bytes)));
    }
  }
  return finding.as(Severity::warning)
      .fix(advise(
          "Wait until that work has ended, or use another GPU. This shows who is using each:",
          {"nvidia-smi"}));
}

}  // namespace

Verdict device_available(const DriverFacts& facts, const DriverApi& driver,
                         const Observed<PtxRuns>& runs, const Observed<GpuStatus>& status) {
  if (const auto failure =
          call_returning(driver, runs, knowledge::first_mps_error, knowledge::last_mps_error)) {
    return found(mps_down(facts.or_empty<Session>(), *failure));
  }
  const std::vector<ManagedGpu> managed = status.value_or({}).gpus;
  if (driver.returned(knowledge::device_unavailable)) {
    return found(
        Finding(Cause::device_busy, "the GPUs were not tested, as all are busy or unavailable")
            .as(Severity::warning)
            .because(describe(*driver.failure))
            .fix(advise("See who is using them, and try again later.", {"nvidia-smi"})));
  }
  const auto* unsplit =
      first_where(managed, [](const ManagedGpu& gpu) { return gpu.mig_instances == 0; });
  if (unsplit != nullptr && (driver.devices.empty() || managed.size() == 1)) {
    return found(
        Finding(Cause::device_busy, "the GPU is in MIG mode, but has no instance to run on")
            .about(SubjectKind::gpu, std::to_string(unsplit->index))
            .because(formatted("NVML shows GPU {} with MIG on and no MIG device", unsplit->index))
            .fix(on_host(facts, "Create one instance that spans the GPU.",
                         {formatted("nvidia-smi mig -i {} -cgi 0 -C", unsplit->index)}))
            .fix(on_host(facts, "Switch MIG off.",
                         {formatted("nvidia-smi -i {} -mig 0", unsplit->index)})));
  }
  if (!runs) return skip("not checked: needs the driver");
  Verdict verdict = pass("no GPU is busy or locked");
  for (const KernelRun& run : runs->runs) {
    const Device* device = driver.device(run.device);
    if (!run.failure || device == nullptr) continue;
    const auto* same =
        first_where(managed, [&](const ManagedGpu& gpu) { return gpu.uuid == device->uuid; });
    if (const auto finding = why_refused(facts, *device, *run.failure, same))
      verdict.with(*finding);
  }
  return verdict;
}

}  // namespace doctor::checks
