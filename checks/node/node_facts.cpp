#include "checks/node/node_facts.hpp"

#include "checks/fixes/fixes.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

void take_measurement(const StressResult& result, Measurements& into) {
  switch (result.step) {
    case StressStep::device_copy: into.memory_copy_gb_s = result.rate; break;
    case StressStep::host_copy:
      into.host_to_device_gb_s = result.rate;
      into.device_to_host_gb_s = result.rate_back;
      break;
    case StressStep::tensor: into.tensor_tflop_s = result.rate; break;
    case StressStep::memory:
      into.memory_test_gb_s = result.rate;
      into.memory_tested_bytes = result.bytes;
      break;
    case StressStep::fp32: into.fp32_tflop_s = result.rate; break;
    case StressStep::fp64: into.fp64_tflop_s = result.rate; break;
    case StressStep::peer_copy:
      into.peer_copy_gb_s =
          std::min({result.rate, result.rate_back, into.peer_copy_gb_s.value_or(result.rate)});
      break;
    case StressStep::burn: into.burn_tflop_s = result.rate; break;
  }
}

}  // namespace

std::vector<ManagedGpu> NodeFacts::states_of(const ManagedGpu& gpu) const {
  std::vector<ManagedGpu> states{gpu};
  if (!stress || !driver) return states;
  for (const GpuStress& tested : stress->gpus) {
    const Device* device = driver->device(tested.device);
    if (device == nullptr || device->pci != gpu.pci) continue;
    for (const StressResult& result : tested.results) append(states, result.samples);
  }
  return states;
}

Check node_check(Level level, std::string_view question, Rule rule) {
  return {.question = question,
          .rule = std::move(rule),
          .after = {level == Level::passive ? CheckId::gpu_present : CheckId::driver_init},
          .level = level,
          .only_in_validate = true};
}

Verdict judge_each_gpu(const GpuStatus& status,
                       const std::function<Verdict(const ManagedGpu&)>& judge) {
  if (status.failure) return cannot_tell("NVML can't be asked: {} failed", status.failure->call);
  if (status.gpus.empty()) return skip("not checked: NVML lists no GPU");
  Verdict verdict;
  for (const ManagedGpu& gpu : status.gpus) {
    Verdict one = cannot_tell("NVML tells nothing about GPU {}", gpu.index);
    if (gpu.answered()) one = judge(gpu);
    if (!one.doubts.empty()) one.gpus_in_doubt.push_back(gpu.id());
    verdict.add(one);
  }
  return verdict;
}

Verdict no_reading(const GpuStatus& status, const ManagedGpu& gpu, std::string_view what,
                   const std::function<bool(const ManagedGpu&)>& has_reading) {
  for (const ManagedGpu& other : status.gpus) {
    const bool alike = other.answered() && (gpu.name.empty() || other.name == gpu.name) &&
                       other.mig_instances.has_value() == gpu.mig_instances.has_value();
    if (alike && has_reading(other)) {
      return cannot_tell("NVML gives {} of GPU {}, but not of GPU {}", what, other.index,
                         gpu.index);
    }
  }
  // GPUs that lack the same give the same words, so a summary says them once.
  if (std::ranges::none_of(status.gpus, has_reading)) {
    return skip("not checked: NVML does not give {}", what);
  }
  return skip("not checked: NVML does not give {} of GPU {}", what, gpu.index);
}

Verdict no_reading(const GpuStatus& status, const ManagedGpu& gpu, std::string_view what,
                   NvmlReading reading) {
  return no_reading(status, gpu, what,
                    [&](const ManagedGpu& other) { return other.told(reading); });
}

Finding about_gpu(Cause cause, const ManagedGpu& gpu, const std::string& what) {
  return Finding(cause, formatted("GPU {} {}", gpu.index, what)).about(gpu.id());
}

Finding about_gpu(Cause cause, const Device& gpu, const std::string& what) {
  return Finding(cause, formatted("GPU {} {}", gpu.index, what)).about(gpu.id());
}

Finding misconfigured(const ManagedGpu& gpu, const std::string& what, const std::string& evidence) {
  return about_gpu(Cause::gpu_degraded, gpu, what)
      .because(evidence)
      .fix(advise("Set it as on the other nodes, or change what the config file expects."));
}

std::optional<LoggedXid> disabling_xid_in(std::string_view line) {
  const auto parsed = knowledge::parse_xid_line(line);
  if (!parsed) return std::nullopt;
  const knowledge::Xid* xid = knowledge::xid(parsed->code);
  if (xid == nullptr || !xid->disables_gpu()) return std::nullopt;
  return LoggedXid{*xid, GpuId(parsed->pci)};
}

bool ran_the_kernel(const Device& gpu, const Observed<PtxRuns>& runs) {
  const auto is_right = [&](const KernelRun& run) {
    return run.device == gpu.index && run.right();
  };
  return runs && std::ranges::any_of(runs->runs, is_right);
}

Fix power_cycle() {
  constexpr int fallen_off_the_bus = 79;
  return knowledge::fix_for_xid(*knowledge::xid(fallen_off_the_bus), "");
}

Measurements measurements_of(const StressRuns& runs, int device) {
  Measurements measurements;
  for (const GpuStress& gpu : runs.gpus) {
    for (const StressResult& result : gpu.results) {
      const bool is_peer = result.step == StressStep::peer_copy && result.peer == device;
      if ((gpu.device == device || is_peer) && result.measured()) {
        take_measurement(result, measurements);
      }
    }
  }
  return measurements;
}

}  // namespace doctor::checks
