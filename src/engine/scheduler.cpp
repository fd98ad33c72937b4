#include "engine/scheduler.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "engine/watched_files.hpp"
#include "os/watchdog.hpp"
#include "probes/evidence.hpp"
#include "util/format.hpp"

namespace doctor::engine {
namespace {

using probes::Probe;

// Probes that wait for a child stop by themselves at the deadline, and need a moment to say what
// they saw.
constexpr Milliseconds grace{350};

// Shared with the probes' threads, which outlive the run where they are stuck.
struct SchedulerState {
  SchedulerState(probes::Context shared_context, Facts known)
      : context(std::move(shared_context)), facts(std::move(known)) {}

  const probes::Context context;
  std::mutex mutex;
  std::condition_variable changed;
  Facts facts;
  FactMask pending;
  WatchedFiles files{context.files};

  Facts wait_for(const FactMask& inputs, Clock::time_point until) {
    std::unique_lock lock(mutex);
    changed.wait_until(lock, until, [&] { return (pending & inputs).none(); });
    Facts snapshot = facts;
    for (FactId id = 0; id < pending.size(); ++id) {
      if (pending[id]) snapshot.slot(id).why = {Reason::timed_out, unfinished(id)};
    }
    return snapshot;
  }

  std::string unfinished(FactId id) const {
    const std::string stuck = files.stuck_path();
    if (!stuck.empty()) return formatted("the file system did not answer for {}", stuck);
    return formatted("the deadline came before {} was read",
                     replace_all(fact_keys.at(id), "_", " "));
  }

  bool is_pending(FactId id) {
    const std::scoped_lock lock(mutex);
    return pending[id];
  }

  void post(FactId id, Facts::Slot slot) {
    const std::scoped_lock lock(mutex);
    facts.slot(id) = std::move(slot);
    pending.reset(id);
    changed.notify_all();
  }
};

Facts::Slot failed_probe(FactId id, const std::exception& error) {
  return {nullptr,
          {Reason::failed, formatted("could not look at {}: {}", fact_keys.at(id), error.what())}};
}

Facts::Slot observe(SchedulerState& state, const Probe& probe) {
  os::let_this_thread_hang();
  const Facts inputs = state.wait_for(probe.inputs.required | probe.inputs.optional,
                                      state.context.deadline.end() + grace);
  if (const Missing* why = first_missing(inputs, probe.inputs.required)) return {nullptr, *why};
  Milliseconds waited{0};
  const auto waiter = [&](FactId id, Milliseconds patience) {
    const auto start = Clock::now();
    const auto until = start + std::min(patience, state.context.deadline.left());
    Facts known = state.wait_for(FactMask().set(id), until);
    waited += Milliseconds(ms_since(start));
    return known;
  };
  const auto start = Clock::now();
  try {
    const probes::Context& shared = state.context;
    const probes::Context own{state.files, shared.environment, shared.deadline, shared.earlier,
                              shared.workers};
    Facts::Slot slot = probe.run(own, inputs, waiter);
    slot.duration_ms = ms_since(start) - waited.count();
    return slot;
  } catch (const probes::CannotLook& error) {
    return {nullptr, {error.reason, error.what()}};
  } catch (const std::exception& error) {
    return failed_probe(probe.fact, error);
  }
}

FactMask with_prerequisites(std::span<const Probe> probes, FactMask wanted, const Facts& known) {
  FactMask to_probe;
  FactMask before;
  do {
    before = to_probe;
    for (const Probe& probe : probes) {
      if (!wanted[probe.fact] || known.slot(probe.fact).requested()) continue;
      to_probe.set(probe.fact);
      wanted |= probe.inputs.all();
    }
  } while (to_probe != before);
  return to_probe;
}

}  // namespace

Facts gather(std::span<const Probe> probes, FactMask wanted, const Facts& known,
             const probes::Context& context) {
  const auto state = std::make_shared<SchedulerState>(context, known);
  const FactMask to_probe = with_prerequisites(probes, wanted, known);
  state->pending = to_probe;
  std::map<FactId, std::thread> threads;
  for (const Probe& probe : probes) {
    if (!to_probe[probe.fact]) continue;
    try {
      threads.emplace(probe.fact,
                      [state, probe] { state->post(probe.fact, observe(*state, probe)); });
    } catch (const std::system_error& error) {
      state->post(probe.fact, failed_probe(probe.fact, error));
    }
  }
  Facts facts = state->wait_for(to_probe, context.deadline.end() + grace);
  // A thread that has not answered may be stuck for good.
  for (auto& [id, thread] : threads) {
    if (state->is_pending(id)) {
      thread.detach();
    } else {
      thread.join();
    }
  }
  return facts;
}

}  // namespace doctor::engine
