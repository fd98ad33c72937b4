#include "gpu/test_kernel.hpp"
#include "knowledge/targets.hpp"
#include "probes/children.hpp"
#include "probes/gpu_workers.hpp"
#include "probes/parallel.hpp"
#include "probes/probes.hpp"

namespace doctor::probes {
namespace {

template <class Runs, class Run>
Observed<Runs> on_each_gpu(const std::vector<Device>& devices, Run run) {
  if (devices.empty()) return Missing{Reason::blocked, "needs a GPU that works"};
  return Runs{{in_parallel(devices, run)}};
}

// A GPU that failed the first form would only fail the others the same way, and if it hangs, take
// the whole deadline.
std::vector<Device> worth_another_form(const DriverApi& driver, const PtxRuns& first) {
  std::vector<Device> devices;
  for (const KernelRun& run : first.runs) {
    const bool only_jit_failed = run.failure && run.failure->ending == Ending::error &&
                                 run.failure->call == "cuModuleLoadData";
    if (run.right() || only_jit_failed) devices.push_back(*driver.device(run.device));
  }
  return devices;
}

}  // namespace

Observed<PtxRuns> ptx_runs(const Context& context, const DriverApi& driver) {
  std::vector<Device> devices = driver.devices;
  std::erase_if(devices, [](const Device& device) { return device.failure.has_value(); });
  return on_each_gpu<PtxRuns>(devices, [&](const Device& device) {
    return context.workers->run_kernel(device.index, gpu::test_kernel_ptx(), context.deadline);
  });
}

Observed<NvrtcRuns> nvrtc_runs(const Context& context, const DriverApi& driver,
                               const PtxRuns& first, const Observed<NvrtcBuild>& build) {
  if (!build) return build.why();
  if (build->failure) return Missing{Reason::blocked, "needs the kernel compiled"};
  return on_each_gpu<NvrtcRuns>(worth_another_form(driver, first), [&](const Device& device) {
    const auto target = knowledge::target_for(device.sm, build->targets);
    KernelRun run{.device = device.index, .has_code = false};
    if (target) {
      run = context.workers->run_kernel(device.index, build->images.at(*target), context.deadline);
    }
    // The worker's last job: ending it now, while nvcc is still at work, costs no time.
    context.workers->with_gpu_free(device.index, [] {});
    return run;
  });
}

Observed<NvccRuns> nvcc_runs(const Context& context, const DriverApi& driver, const PtxRuns& first,
                             const NvccBuild& build, const SearchPaths& paths) {
  if (!build.result.succeeded) return Missing{Reason::blocked, "needs the kernel compiled"};
  return on_each_gpu<NvccRuns>(worth_another_form(driver, first), [&](const Device& device) {
    KernelRun run{.has_code = false};
    const auto run_program = [&] {
      const os::Command command{{build.executable, std::to_string(device.index)},
                                child_environment(context, paths)};
      WorkerClient program(command, context.deadline);
      run = program.await<KernelRun>().value_or(KernelRun{});
      if (program.loss()) run.failure = program.loss();
      program.finish();
    };
    if (knowledge::target_for(device.sm, build.targets)) {
      context.workers->with_gpu_free(device.index, run_program);
    }
    run.device = device.index;
    return run;
  });
}

}  // namespace doctor::probes
