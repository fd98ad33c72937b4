#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/node/node.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

Finding absent_gpu(const std::string& summary, const std::string& evidence) {
  constexpr int off_the_bus = 79;
  return Finding(Cause::gpu_hardware_fault, summary)
      .because(evidence)
      .fix(knowledge::fix_for_xid(*knowledge::xid(off_the_bus), ""));
}

// A container or a job sees the whole bus, and only its own GPUs.
bool sees_every_gpu(const NodeFacts& facts) {
  const auto& nodes = facts.or_empty<DeviceNodes>().nodes;
  return !in_container(facts) && !facts.or_empty<Session>().in_scheduled_job() &&
         !std::ranges::any_of(
             nodes, [](const DeviceNode& node) { return node.access != NodeAccess::open; });
}

Finding misconfigured(const ManagedGpu& gpu, const std::string& what, const std::string& evidence) {
  return about_gpu(Cause::gpu_degraded, gpu, what)
      .because(evidence)
      .fix(advise("Set it as on the other nodes, or change what the config file expects."));
}

}  // namespace

Verdict health_gpu_count(const NodeFacts& facts, const Observed<GpuStatus>& status) {
  const auto& driver = facts.or_empty<DriverApi>();
  if (status && status->failure && status->failure->ending != Ending::error)
    return judge_failure(*status->failure, {});
  const bool listed = status && !status->failure;
  const std::size_t count = listed ? status->gpus.size() : driver.devices.size();
  Verdict verdict =
      listed ? pass("NVML lists {}", counted(count, "GPU"))
             : cannot_tell("NVML can't be asked: {}",
                           status ? formatted("{} returned {} {}", status->failure->call,
                                              status->failure->code, status->failure->detail)
                                  : status.why().detail);
  std::size_t unlisted = 0;
  for (const PciGpu& gpu : facts.or_empty<PciBus>().gpus) {
    const bool unknown =
        listed && sees_every_gpu(facts) && is_one_of(gpu.driver, {"", "nvidia"}) &&
        status->at(gpu.address) == nullptr &&
        !std::ranges::any_of(status->gpus, [](const ManagedGpu& each) { return each.pci.empty(); });
    if (!unknown) continue;
    ++unlisted;
    verdict.with(absent_gpu("a GPU on the PCI bus is missing from the driver",
                            formatted("NVML lists no GPU at {}", gpu.address))
                     .about(SubjectKind::gpu, gpu.address));
  }
  for (const ManagedGpu& gpu : status.value_or({}).gpus) {
    const Device named{.index = gpu.index, .name = gpu.name, .pci = gpu.pci};
    if (gpu.failure) add_gpu_verdict(verdict, judge_failure(*gpu.failure, {}, &named));
    if (gpu.lost)
      verdict.with(absent_gpu(formatted("GPU {} has fallen off the PCI bus", gpu.index),
                              "NVML reports it as lost")
                       .about(SubjectKind::gpu, gpu_id(named)));
  }
  const auto wanted = expected(facts).gpus;
  if (wanted && (listed || driver.works()) && static_cast<int>(count + unlisted) != *wanted) {
    const std::string summary =
        formatted("this node has {}, and should have {}", counted(count, "GPU"), *wanted);
    verdict.with(static_cast<int>(count) < *wanted
                     ? absent_gpu(summary, formatted("the PCI bus has {}",
                                                     counted(facts.or_empty<PciBus>().gpus.size(),
                                                             "NVIDIA GPU")))
                     : Finding(Cause::gpu_degraded, summary)
                           .because("it has more than expected")
                           .fix(advise("Correct the expected number.")));
  }
  return verdict;
}

Verdict health_modes(const NodeFacts& facts, const GpuStatus& status) {
  constexpr int prohibited = 2;
  const Expectations expect = expected(facts);
  const auto on_for = [&](auto has_it) { return std::ranges::count_if(status.gpus, has_it); };
  Verdict verdict =
      pass("of {}, persistence is on for {}, ECC for {}, MIG for {} and exclusive mode for {}",
           counted(status.gpus.size(), "GPU"),
           on_for([](const ManagedGpu& gpu) { return gpu.persistence == true; }),
           on_for([](const ManagedGpu& gpu) { return gpu.ecc == true; }),
           on_for([](const ManagedGpu& gpu) { return gpu.mig_instances.has_value(); }),
           on_for([](const ManagedGpu& gpu) { return gpu.compute_mode == 3; }));
  for (const ManagedGpu& gpu : status.gpus) {
    if (gpu.lost || gpu.failure) continue;
    for (const auto& [mode, wanted, actual] :
         {std::tuple{"persistence", expect.persistence, gpu.persistence},
          {"ECC", expect.ecc, gpu.ecc},
          {"MIG", expect.mig, gpu.mig_instances.has_value()}}) {
      if (wanted && actual && wanted != actual)
        verdict.with(misconfigured(gpu, formatted("has {} mode {}", mode, *actual ? "on" : "off"),
                                   "the config file expects otherwise"));
    }
    if (!contains(gpu.name, expect.model))
      verdict.with(
          misconfigured(gpu, "is not of the expected model",
                        formatted("it is {}, and {} is expected", gpu.name, expect.model)));
    if (gpu.compute_mode == prohibited || gpu.mig_instances == 0) {
      verdict.with(
          about_gpu(Cause::device_busy, gpu, "can take no program")
              .because(gpu.mig_instances == 0 ? "MIG is on, and it has no instance"
                                              : "its compute mode is Prohibited")
              .fix(on_host(facts, "Open it to programs.",
                           {formatted("nvidia-smi -i {} {}", gpu.index,
                                      gpu.mig_instances == 0 ? "-mig 0" : "-c DEFAULT")})));
    }
  }
  if (!status.driver_version.empty() && !status.driver_version.starts_with(expect.driver)) {
    verdict.with(
        Finding(Cause::gpu_degraded, "the driver is not of the expected version")
            .about(SubjectKind::package, "nvidia")
            .because(
                formatted("it is {}, and {} is expected", status.driver_version, expect.driver))
            .fix(advise("Install the expected driver, or change what the config file expects.")));
  }
  return verdict;
}

Verdict health_processes(const NodeFacts& facts, const GpuStatus& status) {
  const bool passive =
      facts.or_empty<Request>().validation.value_or(Validation{}).level == Level::passive;
  Verdict verdict = pass("no process holds a GPU");
  for (const ManagedGpu& gpu : status.gpus) {
    if (gpu.processes.empty()) continue;
    Finding finding =
        about_gpu(Cause::device_busy, gpu, passive ? "is in use" : "is in use, and was not tested")
            .as(passive ? Severity::note : Severity::warning);
    for (const GpuProcess& process : gpu.processes) {
      finding.about(SubjectKind::process, std::to_string(process.pid))
          .because(formatted("process {} holds {}",
                             trim(formatted("{} {}", process.pid, process.name)),
                             byte_size(process.memory_bytes)));
    }
    verdict.with(
        finding.fix(advise("If no job should be running here, end the process that is left over. "
                           "Otherwise test again once it has ended.")));
    verdict.summary = finding.summary;
    if (!passive) verdict.status = CheckStatus::error;
  }
  return verdict;
}

Verdict health_uniformity(const NodeFacts&, const GpuStatus& status) {
  const auto traits = [](const ManagedGpu& gpu) {
    return std::vector<std::pair<std::string, std::string>>{
        {"VBIOS", gpu.vbios},
        {"ECC mode", !gpu.ecc ? "" : (*gpu.ecc ? "on" : "off")},
        {"power limit", gpu.power_limit_w ? formatted("{} W", *gpu.power_limit_w) : ""}};
  };
  Verdict verdict = pass("GPUs of one model agree in VBIOS, ECC mode and power limit");
  for (const ManagedGpu& gpu : status.gpus) {
    const auto own = traits(gpu);
    for (std::size_t i = 0; i < own.size(); ++i) {
      std::map<std::string, int> votes;
      for (const ManagedGpu& other : status.gpus)
        votes[traits(other).at(i).second] +=
            other.name == gpu.name && !traits(other).at(i).second.empty() ? 1 : 0;
      const std::string usual =
          std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
      const auto& [name, value] = own.at(i);
      if (value.empty() || value == usual) continue;
      verdict.with(misconfigured(gpu, formatted("differs from the others in its {}", name),
                                 formatted("it has {}, and they have {}", value, usual))
                       .as(Severity::warning));
    }
  }
  return verdict;
}

}  // namespace doctor::checks
