#pragma once

#include <vector>

#include "engine/diagnosis.hpp"

namespace doctor::engine {

/// What must work for exit 0: what the caller asked for, or else what is set up on the machine.
class Needs {
 public:
  Needs(const Request& request, const Facts& facts, const CheckList& selected);

  bool was_asked_for() const { return asked_for_; }
  bool includes(Capability capability) const;
  bool includes(checks::Scope scope) const;
  bool is_harmed_by(const RootCause& cause) const;

 private:
  bool asked_for_;
  std::vector<Capability> needed_;
};

/// The check whose passing shows that the capability works.
const checks::Check& decisive_check(Capability capability);
CapabilityResult judge_capability(Capability capability, const Facts& facts,
                                  const Diagnosis& diagnosis, const Needs& needs);

}  // namespace doctor::engine
