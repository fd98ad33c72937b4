#include "engine/scheduler.hpp"

#include <atomic>
#include <future>

#include "model/facts/all.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

using probes::Context;

probes::Probe probe_of(FactId fact, FactMask required, std::function<void(const Context&)> work) {
  return {
      fact,
      {required},
      probes::Sees::machine,
      [work = std::move(work)](const Context& context, const Facts&, const probes::FactWaiter&) {
        work(context);
        return Facts::Slot{std::make_shared<int>(0)};
      }};
}

FactMask only(FactId id) { return FactMask().set(id); }
Context context_for(int ms, const os::Files& files = os::real_files()) {
  return {files, {}, Deadline(Milliseconds(ms))};
}

TEST_CASE("independent probes run at once, dependent ones after, and unwanted ones never") {
  // Not std::latch: in libstdc++ 12 for Windows, it can miss the last arrival.
  std::promise<void> second_arrival;
  const std::shared_future<void> both_running = second_arrival.get_future();
  std::atomic<int> running = 0;
  std::atomic<int> finished = 0;
  int finished_before_last = 0;
  const auto meet = [&](const Context&) {
    if (++running == 2) second_arrival.set_value();
    both_running.wait();
    ++finished;
  };
  const std::vector all{
      probe_of(3, only(1) | only(2), [&](const Context&) { finished_before_last = finished; }),
      probe_of(1, {}, meet), probe_of(2, {}, meet), probe_of(4, {}, [](const Context&) {})};
  const Facts facts = engine::gather(all, only(3), {}, context_for(60'000));
  CHECK(finished_before_last == 2);
  CHECK(!facts.slot(4).requested());
}

TEST_CASE("a probe that throws has failed, and so have those that need it") {
  const std::vector all{probe_of(1, {}, [](const Context&) { throw std::runtime_error("boom"); }),
                        probe_of(2, only(1), [](const Context&) {})};
  CHECK(engine::gather(all, only(2), {}, context_for(60'000)).slot(2).why.reason == Reason::failed);
}

}  // namespace
}  // namespace doctor::testing
