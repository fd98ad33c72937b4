#pragma once

#include <functional>
#include <optional>

#include "engine/diagnosis.hpp"

namespace doctor::engine {

/// Gives the facts that a change brings about: by trying it, or from a saved trial. None where it
/// can't.
using TrialSource = std::function<std::optional<Facts>(const EnvironmentChange&)>;

/// Searches for the settings that make an experiment fail, once a change has brought these facts
/// about; or gives a saved search. None where it can't.
using SearchSource =
    std::function<std::optional<Search>(const Keyword&, const EnvironmentChange&, const Facts&)>;

struct Sources {
  TrialSource trial;
  SearchSource search = [](const Keyword&, const EnvironmentChange&, const Facts&) {
    return std::optional<Search>();
  };
};

/// Gives each fix that changes the environment its commands, in the shell that the facts name.
void spell_commands(Finding& finding, const Facts& facts);

struct Proof {
  std::vector<RootCause>
      causes;  ///< With those that were hidden behind others, and without those that were refuted.
  EnvironmentChange proven;
};

/// Tries the fixes that only change the environment, one on top of the other, until nothing more
/// changes. Where no rule's fix removes a fault, it searches for the culprit. Pure, but for what
/// the sources do.
Proof prove_fixes(const Facts& facts, const CheckList& selected, const Diagnosis& first,
                  const Sources& sources);

}  // namespace doctor::engine
