#include <future>

#include "gpu/test_kernel.hpp"
#include "knowledge/targets.hpp"
#include "probes/children.hpp"
#include "probes/gpu_workers.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"

namespace doctor::probes {
namespace {

template <class Runs, class Run>
Observed<Runs> on_each_gpu(const std::vector<Device>& devices, Run run) {
  if (devices.empty()) return Missing{Reason::blocked, "needs a GPU that works"};
  std::vector<std::future<KernelRun>> started;
  started.reserve(devices.size());
  for (const Device& device : devices)
    started.push_back(std::async(std::launch::async | std::launch::deferred, run, device));
  Runs all;
  for (auto& result : started) all.runs.push_back(result.get());
  return all;
}

// A GPU that failed the first form would only fail the others the same way, and if it hangs, take
// the whole deadline.
std::vector<Device> worth_another_form(const DriverApi& driver, const PtxRuns& first) {
  std::vector<Device> devices;
  for (const KernelRun& run : first.runs) {
    const bool only_jit_failed = run.failure && run.failure->ending == Ending::error &&
                                 run.failure->call == "cuModuleLoadData";
    if (run.right() || only_jit_failed)
      devices.push_back(driver.devices.at(static_cast<std::size_t>(run.device)));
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
    if (target)
      run = context.workers->run_kernel(device.index, build->images.at(*target), context.deadline);
    // The worker's last job: ending it now, while nvcc is still at work, costs no time.
    context.workers->with_gpu_free(device.index, [] {});
    return run;
  });
}

Observed<NvccRuns> nvcc_runs(const Context& context, const DriverApi& driver, const PtxRuns& first,
                             const NvccBuild& build, const SearchPaths& paths) {
  if (!build.result.succeeded) return Missing{Reason::blocked, "needs the kernel compiled"};
  return on_each_gpu<NvccRuns>(worth_another_form(driver, first), [&](const Device& device) {
    KernelRun run{.has_code = knowledge::target_for(device.sm, build.targets).has_value()};
    if (run.has_code) {
      context.workers->with_gpu_free(device.index, [&] {
        WorkerClient program(os::Command{{build.executable, std::to_string(device.index)},
                                         child_environment(context, paths)},
                             context.deadline);
        run = program.await<KernelRun>().value_or(KernelRun{});
        if (program.loss()) run.failure = program.loss();
        program.finish();
      });
    }
    run.device = device.index;
    return run;
  });
}

}  // namespace doctor::probes
