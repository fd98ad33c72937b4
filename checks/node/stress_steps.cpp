#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/node/node.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/gpu_models.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

struct Floor {
  double rate = 0;
  std::string basis;
  Severity severity = Severity::error;
};

struct Rate {
  std::string_view what;
  std::string_view unit;
  std::optional<double> Measurements::*field;
  /// What the hardware itself promises; only for a model in the table.
  std::optional<Floor> (*of_hardware)(const Device&, const ManagedGpu&,
                                      const knowledge::GpuModel&) = nullptr;
  bool steady = true;  ///< False where sound GPUs of one node differ: by their place in it, or by
                       ///< their silicon.
};

// docs/validate.md gives the reasons for these shares.
std::optional<Floor> memory_floor(const Device& device, const ManagedGpu&,
                                  const knowledge::GpuModel& model) {
  constexpr int narrowest_hbm_bus = 2048;
  const double own = 2.0 * device.memory_clock_khz * device.memory_bus_bits / 8 / 1e6;
  const double peak = own > 0 ? std::min(own, model.memory_gb_s) : model.memory_gb_s;
  const double share = device.memory_bus_bits >= narrowest_hbm_bus ? 0.75 : 0.6;
  return Floor{share * peak,
               formatted("{:.0f}% of the {:.0f} GB/s that its memory clock and bus give",
                         100 * share, peak)};
}

std::optional<Floor> link_floor(const Device&, const ManagedGpu& gpu, const knowledge::GpuModel&) {
  const double peak =
      knowledge::pcie_gb_s(gpu.pcie_max_generation.value_or(0), gpu.pcie_max_width.value_or(0));
  return Floor{0.5 * peak, formatted("half of its link's {:.0f} GB/s", peak), Severity::warning};
}

std::optional<Floor> tensor_floor(const Device& device, const ManagedGpu&,
                                  const knowledge::GpuModel& model) {
  // Later GPUs reach their peak only with instructions that the portable kernel lacks.
  if (device.sm > 90) return std::nullopt;
  const double share = device.sm == 90 ? 0.6 : 0.35;
  return Floor{share * model.tensor_tflop_s,
               formatted("{:.0f}% of the {}'s {:.0f} TFLOP/s", 100 * share, model.name,
                         model.tensor_tflop_s),
               device.sm == 90 ? Severity::error : Severity::warning};
}

// The upper one of two, so that of two GPUs the slower stands out.
double upper_median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[values.size() / 2];
}

std::vector<Floor> floors_for(const NodeFacts& facts, const StressRuns& runs, const Device& device,
                              const Rate& rate) {
  const Expectations expect = expected(facts);
  const ManagedGpu* managed = facts.or_empty<GpuStatus>().at(device.pci);
  std::vector<Floor> floors;
  // A MIG instance has only a slice of the GPU.
  if (managed != nullptr && managed->mig_instances) return floors;
  const auto* model = managed != nullptr ? knowledge::gpu_model(managed->pci_id) : nullptr;
  if (const auto least = expect.least.*rate.field) {
    floors.push_back({*least, "the config file's floor"});
  } else if (const auto own = model != nullptr && rate.of_hardware != nullptr
                                  ? rate.of_hardware(device, *managed, *model)
                                  : std::nullopt) {
    floors.push_back(*own);
  }
  std::vector<double> siblings;
  for (const Device& other : facts.or_empty<DriverApi>().devices) {
    if (const auto value = measurements_of(runs, other.index).*rate.field;
        value && other.name == device.name)
      siblings.push_back(*value);
  }
  std::vector<double> before;
  for (const BaselineGpu& gpu : expect.baseline) {
    if (const auto value = gpu.measurements.*rate.field; value && gpu.name == device.name)
      before.push_back(*value);
  }
  const double slack = rate.steady ? 1 : 0.85;
  const Severity severity = rate.steady ? Severity::error : Severity::warning;
  floors.push_back({slack * expect.share_of_siblings * upper_median(siblings),
                    formatted("its siblings reach {:.1f}", upper_median(siblings)), severity});
  floors.push_back({slack * expect.share_of_baseline * upper_median(before),
                    formatted("the baseline reached {:.1f}", upper_median(before))});
  return floors;
}

Verdict judge_result(const DriverApi& driver, const Device& device, const StressResult& result) {
  if (result.failure && result.failure->returned(knowledge::out_of_memory))
    return cannot_tell("GPU {} was not tested: {}", device.index, describe(*result.failure));
  if (result.failure) return judge_failure(*result.failure, driver, &device);
  if (result.step == StressStep::memory && result.bytes < result.free_bytes / 100 * 95 &&
      result.wrong == 0) {
    return cannot_tell("only {} of GPU {}'s free {} could be allocated", byte_size(result.bytes),
                       device.index, byte_size(result.free_bytes));
  }
  if (result.wrong == 0) return pass("");
  return found(about_gpu(Cause::gpu_hardware_fault, device.pci, device.index,
                         formatted("gives wrong results in the {} test", result.step))
                   .because(formatted("{}: {}; first {}", gpu_name(device),
                                      counted(result.wrong, "error"), result.first_wrong))
                   .because(result.step == StressStep::peer_copy
                                ? formatted("the copy went to GPU {} and back", result.peer)
                                : "")
                   .fix(knowledge::replace_or_reset_gpu(gpu_id(device))));
}

Verdict judge_steps(const NodeFacts& facts, const StressRuns& runs,
                    std::initializer_list<StressStep> steps, std::initializer_list<Rate> rates) {
  const auto& driver = facts.or_empty<DriverApi>();
  Verdict verdict = pass("");
  Strings figures;
  for (const Rate& rate : rates) {
    std::vector<double> values;
    for (const Device& device : driver.devices) {
      const auto value = measurements_of(runs, device.index).*rate.field;
      if (!value) continue;
      values.push_back(*value);
      for (const Floor& floor : floors_for(facts, runs, device, rate)) {
        if (*value >= floor.rate) continue;
        verdict.with(
            about_gpu(Cause::gpu_degraded, device.pci, device.index,
                      formatted("is slow in {}", rate.what))
                .as(floor.severity)
                .because(formatted("{}: {} runs at {:.1f} {}, and at least {:.1f} is expected ({})",
                                   gpu_name(device), rate.what, *value, rate.unit, floor.rate,
                                   floor.basis))
                .fix(advise("Check its clocks, power limit, cooling and link. If they are as on "
                            "its siblings, have it replaced.",
                            {"nvidia-smi -q -i " + word(facts, gpu_id(device))})));
      }
    }
    if (!values.empty())
      figures.push_back(formatted("{} {}{:.1f} {}", rate.what, values.size() > 1 ? "from " : "",
                                  std::ranges::min(values), rate.unit));
  }
  if (verdict.summary.empty()) verdict.summary = join(figures, ", ") + ", verified";
  std::string why_not = "no GPU got this far";
  for (const GpuStress& gpu : runs.gpus) {
    for (const StressResult& result : gpu.results) {
      if (!has(steps, result.step) || driver.device(gpu.device) == nullptr) continue;
      add_gpu_verdict(verdict, judge_result(driver, *driver.device(gpu.device), result));
      if (!result.skipped.empty()) why_not = result.skipped;
    }
  }
  if (verdict.status != CheckStatus::pass) return verdict;
  if (runs.interrupted && (figures.empty() || has(steps, StressStep::burn)))
    return cannot_tell("interrupted{}", figures.empty() ? "" : "; so far " + verdict.summary);
  return figures.empty() ? skip("not run: {}", why_not) : verdict;
}

}  // namespace

Measurements measurements_of(const StressRuns& runs, int device) {
  Measurements m;
  for (const GpuStress& gpu : runs.gpus) {
    for (const StressResult& result : gpu.results) {
      const bool takes_part =
          gpu.device == device || (result.step == StressStep::peer_copy && result.peer == device);
      if (!takes_part || !result.measured()) continue;
      switch (result.step) {
        case StressStep::device_copy: m.memory_copy_gb_s = result.rate; break;
        case StressStep::host_copy:
          std::tie(m.host_to_device_gb_s, m.device_to_host_gb_s) =
              std::pair(result.rate, result.rate_back);
          break;
        case StressStep::tensor: m.tensor_tflop_s = result.rate; break;
        case StressStep::memory:
          std::tie(m.memory_test_gb_s, m.memory_tested_bytes) =
              std::pair(result.rate, result.bytes);
          break;
        case StressStep::fp32: m.fp32_tflop_s = result.rate; break;
        case StressStep::fp64: m.fp64_tflop_s = result.rate; break;
        case StressStep::peer_copy:
          m.peer_copy_gb_s =
              std::min({result.rate, result.rate_back, m.peer_copy_gb_s.value_or(result.rate)});
          break;
        case StressStep::burn: m.burn_tflop_s = result.rate; break;
      }
    }
  }
  return m;
}

Verdict stress_memory_bandwidth(const NodeFacts& facts, const StressRuns& runs) {
  return judge_steps(facts, runs, {StressStep::device_copy},
                     {{"memory copy", "GB/s", &Measurements::memory_copy_gb_s, memory_floor}});
}

Verdict stress_host_copy(const NodeFacts& facts, const StressRuns& runs) {
  return judge_steps(
      facts, runs, {StressStep::host_copy},
      {{"host to device", "GB/s", &Measurements::host_to_device_gb_s, link_floor, false},
       {"device to host", "GB/s", &Measurements::device_to_host_gb_s, link_floor, false}});
}

Verdict stress_tensor(const NodeFacts& facts, const StressRuns& runs) {
  return judge_steps(
      facts, runs, {StressStep::tensor},
      {{"tensor compute", "TFLOP/s", &Measurements::tensor_tflop_s, tensor_floor, false}});
}

Verdict stress_memory(const NodeFacts& facts, const StressRuns& runs) {
  return judge_steps(facts, runs, {StressStep::memory},
                     {{"pattern tests", "GB/s", &Measurements::memory_test_gb_s}});
}

Verdict stress_compute(const NodeFacts& facts, const StressRuns& runs) {
  return judge_steps(facts, runs, {StressStep::fp32, StressStep::fp64},
                     {{"fp32", "TFLOP/s", &Measurements::fp32_tflop_s},
                      {"fp64", "TFLOP/s", &Measurements::fp64_tflop_s}});
}

Verdict stress_peer_copy(const NodeFacts& facts, const StressRuns& runs) {
  if (runs.gpus.size() < 2) return skip("not needed: one GPU");
  return judge_steps(facts, runs, {StressStep::peer_copy},
                     {{"peer copy", "GB/s", &Measurements::peer_copy_gb_s, nullptr, false}});
}

Verdict stress_burn(const NodeFacts& facts, const StressRuns& runs) {
  return judge_steps(facts, runs, {StressStep::burn},
                     {{"sustained load", "TFLOP/s", &Measurements::burn_tflop_s, nullptr, false}});
}

}  // namespace doctor::checks
