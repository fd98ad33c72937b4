#pragma once

#include "checks/facts.hpp"
#include "model/verdict.hpp"

/// What the checks of `validate` share.
namespace doctor::checks {

using NodeFacts = FactView<Request, Platform, Session, PciBus, KernelModule, DeviceNodes, DriverApi,
                           GpuStatus, PtxRuns, StressRuns>;

inline Expectations expected(const NodeFacts& facts) {
  return facts.or_empty<Request>().validation.value_or(Validation{}).expect;
}

inline Finding about_gpu(Cause cause, const std::string& pci, int index, const std::string& what) {
  return Finding(cause, formatted("GPU {} {}", index, what))
      .about(SubjectKind::gpu, pci.empty() ? std::to_string(index) : pci);
}
inline Finding about_gpu(Cause cause, const ManagedGpu& gpu, const std::string& what) {
  return about_gpu(cause, gpu.pci, gpu.index, what);
}

/// NVML's view of the GPU before the tests, and then under each load.
inline std::vector<ManagedGpu> states_of(const NodeFacts& facts, const ManagedGpu& gpu) {
  std::vector<ManagedGpu> states{gpu};
  for (const GpuStress& tested : facts.or_empty<StressRuns>().gpus) {
    const Device* device = facts.or_empty<DriverApi>().device(tested.device);
    for (const StressResult& result : tested.results) {
      if (device != nullptr && device->pci == gpu.pci) append(states, result.samples);
    }
  }
  return states;
}

Measurements measurements_of(const StressRuns& runs, int device);

Verdict health_gpu_count(const NodeFacts& facts, const Observed<GpuStatus>& status);
Verdict health_memory(const NodeFacts& facts, const GpuStatus& status);
Verdict health_xids(const NodeFacts& facts, const KernelLog& log);
Verdict health_pcie(const NodeFacts& facts, const GpuStatus& status);
Verdict health_nvlink(const NodeFacts& facts, const GpuStatus& status);
Verdict health_throttling(const NodeFacts& facts, const GpuStatus& status);
Verdict health_modes(const NodeFacts& facts, const GpuStatus& status);
Verdict health_processes(const NodeFacts& facts, const GpuStatus& status);
Verdict health_uniformity(const NodeFacts& facts, const GpuStatus& status);

Verdict stress_memory_bandwidth(const NodeFacts& facts, const StressRuns& runs);
Verdict stress_host_copy(const NodeFacts& facts, const StressRuns& runs);
Verdict stress_tensor(const NodeFacts& facts, const StressRuns& runs);
Verdict stress_memory(const NodeFacts& facts, const StressRuns& runs);
Verdict stress_compute(const NodeFacts& facts, const StressRuns& runs);
Verdict stress_peer_copy(const NodeFacts& facts, const StressRuns& runs);
Verdict stress_burn(const NodeFacts& facts, const StressRuns& runs);

}  // namespace doctor::checks
