#include "probes/children.hpp"
#include "probes/loader.hpp"
#include "probes/node/validation.hpp"
#include "probes/parallel.hpp"
#include "probes/worker_client.hpp"

namespace doctor::probes {

Observed<GpuStatus> node_status(const Context& context, const DriverLibrary& library,
                                const SearchPaths& paths, const Observed<KernelModule>&,
                                const Observed<DeviceNodes>&) {
  const std::string nvml = usable_path(library.nvml);
  if (nvml.empty()) {
    return Missing{Reason::absent, "the driver's management library, NVML, is not there"};
  }
  // A GPU that hangs here must leave time for the tests of the others.
  const Deadline deadline =
      context.deadline.at_most(std::min(Milliseconds(20'000), context.deadline.allowed() * 2 / 5));
  const os::Environment environment = child_environment(context, paths);
  const auto ask = [&](WorkerClient& client, int device) {
    const worker::Job job{.task = worker::Task::query_nvml, .library = nvml, .device = device};
    GpuStatus answer = client.ask<GpuStatus>(job).value_or(GpuStatus{});
    if (client.loss()) answer.failure = client.loss();
    return answer;
  };
  WorkerClient first(environment, deadline);
  GpuStatus status = ask(first, worker::no_device);

  if (std::ssize(status.gpus) > worker::most_gpus) return too_many_gpus();
  status.gpus = in_parallel(status.gpus, [&](ManagedGpu gpu) {
    std::optional<WorkerClient> own;
    WorkerClient& client = gpu.index == 0 ? first : own.emplace(environment, deadline);
    const GpuStatus answer = ask(client, gpu.index);
    if (!answer.gpus.empty()) gpu = answer.gpus.front();
    gpu.failure = answer.failure;
    for (GpuProcess& process : gpu.processes) {
      process.name = trim(context.files.text(formatted("/proc/{}/comm", process.pid)));
    }
    return gpu;
  });
  return status;
}

}  // namespace doctor::probes
