#include "engine/node_results.hpp"

#include "checks/node/node.hpp"

namespace doctor::engine {

std::vector<GpuResult> gpu_results(const Facts& all, const std::vector<Finding>& findings) {
  const checks::NodeFacts facts(all);
  const auto& devices = facts.or_empty<DriverApi>().devices;
  std::vector<GpuResult> gpus;
  for (const ManagedGpu& gpu : facts.or_empty<GpuStatus>().gpus)
    gpus.push_back({gpu.index, gpu.uuid, gpu.pci, gpu.name});
  for (const Device& device : devices) {
    auto* known = first_where(gpus, [&](const GpuResult& gpu) {
      return gpu.pci == device.pci || (gpu.pci.empty() && gpu.index == device.index);
    });
    if (known == nullptr) known = &gpus.emplace_back(GpuResult{device.index});
    if (known->pci.empty()) *known = {known->index, device.uuid, device.pci, device.name};
    known->measurements = checks::measurements_of(facts.or_empty<StressRuns>(), device.index);
  }
  const bool passive =
      facts.or_empty<Request>().validation.value_or(Validation{}).level == Level::passive;
  for (GpuResult& gpu : gpus) {
    const auto blamed = [&](Severity severity) {
      return std::ranges::any_of(findings, [&](const Finding& finding) {
        return finding.severity == severity &&
               (has(finding.subjects, Subject{SubjectKind::gpu, gpu.pci}) ||
                has(finding.subjects, Subject{SubjectKind::gpu, std::to_string(gpu.index)}));
      });
    };
    if (blamed(Severity::warning)) gpu.status = ReportStatus::warnings;
    if (!passive && !gpu.measurements.memory_copy_gb_s) gpu.status = ReportStatus::incomplete;
    if (blamed(Severity::error)) gpu.status = ReportStatus::broken;
  }
  return gpus;
}

}  // namespace doctor::engine
