#include <future>

#include "probes/children.hpp"
#include "probes/node/validation.hpp"
#include "probes/worker_client.hpp"

namespace doctor::probes {

Observed<GpuStatus> node_status(const Context& context, const DriverLibrary& library,
                                const SearchPaths& paths, const Observed<KernelModule>&,
                                const Observed<DeviceNodes>&) {
  const LibraryFile* nvml = library.nvml.picked();
  if (nvml == nullptr || nvml->state != LibraryState::usable)
    return Missing{Reason::absent, "the driver's management library, NVML, is not there"};
  // A GPU that hangs here must leave time for the tests of the others.
  const Deadline deadline =
      context.deadline.at_most(std::min(Milliseconds(20'000), context.deadline.allowed() * 2 / 5));
  const os::Environment environment = child_environment(context, paths);
  const auto ask = [&](WorkerClient& client, int device) {
    GpuStatus answer =
        client
            .ask<GpuStatus>(
                {.task = worker::Task::query_nvml, .library = nvml->path, .device = device})
            .value_or(GpuStatus{});
    if (client.loss()) answer.failure = client.loss();
    return answer;
  };
  WorkerClient first(environment, deadline);
  GpuStatus status = ask(first, worker::no_device);

  std::vector<std::future<GpuStatus>> answers;
  answers.reserve(status.gpus.size());
  for (const ManagedGpu& gpu : status.gpus) {
    answers.push_back(
        std::async(std::launch::async | std::launch::deferred, [&, index = gpu.index] {
          if (index == 0) return ask(first, index);
          WorkerClient own(environment, deadline);
          return ask(own, index);
        }));
  }
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const GpuStatus answer = answers[i].get();
    ManagedGpu& gpu = status.gpus[i];
    if (!answer.gpus.empty()) gpu = answer.gpus.front();
    gpu.failure = answer.failure;
    for (GpuProcess& process : gpu.processes)
      process.name = trim(context.files.text(formatted("/proc/{}/comm", process.pid)));
  }
  return status;
}

}  // namespace doctor::probes
