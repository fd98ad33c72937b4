#include "probes/gpu_workers.hpp"

#include <future>

namespace doctor::probes {
namespace {

using worker::Task;

constexpr int most_devices = 256;

}  // namespace

DriverApi GpuWorkers::start(const std::string& library, const os::Environment& environment,
                            const Deadline& deadline) {
  load_job_ = {.task = Task::load_driver, .library = library};
  environment_ = environment;

  Seat& first = seat(0);
  const std::scoped_lock lock(first.mutex);
  first.client = std::make_unique<WorkerClient>(environment_, deadline);

  DriverApi api = first.client->ask<DriverApi>(load_job_).value_or(DriverApi{});
  const auto started = api.loaded()
                           ? first.client->ask<worker::DriverStart>({.task = Task::init_driver})
                           : std::nullopt;
  api.failure = started ? started->failure : first.client->loss();
  const int count = started && !api.failure ? std::min(started->device_count, most_devices) : 0;
  for (int index = 0; index < count; ++index) {
    auto failure = occupy(first, deadline);
    const auto device =
        failure ? std::nullopt
                : first.client->ask<Device>({.task = Task::query_device, .device = index});
    api.devices.push_back(device.value_or(
        Device{.index = index, .failure = failure ? failure : first.client->loss()}));
  }
  return api;
}

GpuWorkers::Seat& GpuWorkers::seat(int device) {
  const std::scoped_lock lock(mutex_);
  return seats_[device];
}

std::optional<CallFailure> GpuWorkers::occupy(Seat& seat, const Deadline& deadline) {
  if (seat.client && !seat.client->loss()) {
    seat.client->set_deadline(deadline);
    return std::nullopt;
  }
  seat.client = std::make_unique<WorkerClient>(environment_, deadline);
  const auto loaded = seat.client->ask<DriverApi>(load_job_);
  if (loaded && !loaded->loaded())
    return CallFailure{.call = "dlopen", .detail = loaded->load_error};
  const auto started = seat.client->ask<worker::DriverStart>({.task = Task::init_driver});
  return started ? started->failure : seat.client->loss();
}

template <class Result>
Result GpuWorkers::ask(const worker::Job& job, const Deadline& deadline, Result blank) {
  Seat& own = seat(job.device);
  const std::scoped_lock lock(own.mutex);
  blank.failure = occupy(own, deadline);
  if (blank.failure) return blank;
  const auto result = own.client->ask<Result>(job);
  blank.failure = own.client->loss();
  return result.value_or(blank);
}

KernelRun GpuWorkers::run_kernel(int device, const std::string& image, const Deadline& deadline) {
  return ask({.task = Task::run_kernel, .device = device, .image = image}, deadline,
             KernelRun{.device = device});
}

StressResult GpuWorkers::run_stress(const worker::Job& job, const Deadline& deadline) {
  return ask(job, deadline, StressResult{.step = job.step, .peer = job.peer});
}

void GpuWorkers::with_gpu_free(int device, const std::function<void()>& work) {
  Seat& own = seat(device);
  const std::scoped_lock lock(own.mutex);
  if (own.client) own.client->finish();
  own.client.reset();
  work();
}

void GpuWorkers::end_all() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::future<void>> endings;
  for (auto& [device, own] : seats_) {
    // A seat that is still in use belongs to a probe that missed the deadline, and ends with the
    // doctor.
    if (const std::unique_lock held(own.mutex, std::try_to_lock); held && own.client) {
      endings.push_back(std::async(std::launch::async | std::launch::deferred,
                                   [client = std::move(own.client)] { client->finish(); }));
    }
  }
  for (const auto& ending : endings) ending.wait();
}

}  // namespace doctor::probes
