#pragma once

#include <type_traits>

#include "model/facts/fact_set.hpp"

namespace doctor {

/// Several facts as one parameter, for rules that several checks share.
template <class... Ts>
class FactView {
 public:
  explicit FactView(const Facts& facts) : facts_(&facts) {}
  template <class... Wider>
  FactView(const FactView<Wider...>& wider) : facts_(wider.facts_) {
    static_assert((FactView<Wider...>::template holds<Ts> && ...), "a view can only be narrowed");
  }

  template <class T>
  static constexpr bool holds = (std::is_same_v<T, Ts> || ...);

  /// Null where the fact was not observed.
  template <class T>
  const T* find() const {
    static_assert(holds<T>, "add this fact to the view");
    return facts_->find<T>();
  }

  /// An empty fact stands in where it was not observed: for advice, and for rules that fire on what
  /// is there.
  template <class T>
  const T& or_empty() const {
    static const T empty{};
    return find<T>() != nullptr ? *find<T>() : empty;
  }

 private:
  template <class...>
  friend class FactView;
  const Facts* facts_;
};

/// The facts that a check or probe reads, worked out from its parameters.
struct Inputs {
  FactMask required;  ///< `const T&`: without it the function is not called.
  FactMask optional;  ///< `Observed<T>` and views: the function copes without.
  FactMask eventual;  ///< Probes only: wanted, but not waited for.

  FactMask all() const { return required | optional | eventual; }
};

template <class T>
struct Parameter {
  static void declare(Inputs& inputs) { inputs.required.set(fact_id<T>); }
  static const T& from(const Facts& facts) { return *facts.find<T>(); }
};

template <class T>
struct Parameter<Observed<T>> {
  static void declare(Inputs& inputs) { inputs.optional.set(fact_id<T>); }
  static Observed<T> from(const Facts& facts) { return facts.get<T>(); }
};

template <class... Ts>
struct Parameter<FactView<Ts...>> {
  static void declare(Inputs& inputs) { (inputs.optional.set(fact_id<Ts>), ...); }
  static FactView<Ts...> from(const Facts& facts) { return FactView<Ts...>(facts); }
};

template <class... Parameters>
Inputs inputs_of() {
  Inputs inputs;
  (Parameter<std::remove_cvref_t<Parameters>>::declare(inputs), ...);
  return inputs;
}

/// The reason to give for work whose required input is missing, or null where all are there.
inline const Missing* first_missing(const Facts& facts, const FactMask& required) {
  for (FactId id = 0; id < required.size(); ++id) {
    if (required[id] && !facts.slot(id).value) return &facts.slot(id).why;
  }
  return nullptr;
}

}  // namespace doctor
