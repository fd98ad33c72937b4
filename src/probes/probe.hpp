#pragma once

#include <span>

#include "probes/context.hpp"

namespace doctor::probes {

/// Whether a change of environment can change what the probe sees.
enum class Sees { machine, environment };

struct Probe {
  FactId fact = 0;
  Inputs inputs;
  Sees sees = Sees::environment;
  std::function<Facts::Slot(const Context&, const Facts&, const FactWaiter&)> run;
};

template <class P>
decltype(auto) probe_argument(const Facts& facts, const FactWaiter& waiter) {
  if constexpr (requires { Parameter<P>::from(facts); }) {
    return Parameter<P>::from(facts);
  } else {
    return P(waiter);
  }
}

/// A probe is a function from the context and the facts it needs to one fact.
template <class T, class... Parameters>
Probe probe(Observed<T> (*function)(const Context&, Parameters...), Sees sees = Sees::environment) {
  const auto run = [function](const Context& context, [[maybe_unused]] const Facts& facts,
                              [[maybe_unused]] const FactWaiter& waiter) {
    const auto observed =
        function(context, probe_argument<std::remove_cvref_t<Parameters>>(facts, waiter)...);
    return Facts::Slot{observed.shared(), observed.why()};
  };
  return {fact_id<T>, inputs_of<Parameters...>(), sees, run};
}

std::span<const Probe> all_probes();
/// The same, with those of node/ in place of the ones that observe their facts for `check`.
std::span<const Probe> validation_probes();

}  // namespace doctor::probes
