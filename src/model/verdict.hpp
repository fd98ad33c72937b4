#pragma once

#include <string>
#include <vector>

#include "model/finding.hpp"
#include "util/format.hpp"
#include "util/observed.hpp"

namespace doctor {

/// `error` means that the check could not tell.
BOOST_DEFINE_ENUM_CLASS(CheckStatus, pass, warn, fail, skip, error)

/// All that a check learnt. It starts empty, which is no pass. A check of several GPUs, packages
/// or files judges each by itself and adds the verdicts up, so that one can't erase another.
struct Verdict {
  std::vector<Finding> findings;
  Strings passes;  ///< What was read or run, and is sound.
  Strings skips;   ///< What there was no need or no way to check.
  Strings closed;  ///< What this user may not read. It rules out a pass.
  Strings doubts;  ///< What should have been told, and could not be.
  std::vector<GpuId> gpus_in_doubt;

  Verdict& add(const Verdict& other);
  Verdict& with(const Finding& finding);
  /// Puts one sentence in place of the subjects' passes. Where none passed, it changes nothing.
  Verdict& summed_up(std::string sentence);
  /// Rules out a pass where one of these facts could not be read.
  template <class... Ts>
  Verdict& rests_on(const Observed<Ts>&... facts);

  /// The gravest of all that it holds.
  CheckStatus status() const;
  std::string summary() const;
};

template <class... Args>
Verdict pass(Pattern<Args...> pattern, const Args&... arguments) {
  return {.passes = {formatted(pattern, arguments...)}};
}

template <class... Args>
Verdict skip(Pattern<Args...> pattern, const Args&... arguments) {
  return {.skips = {formatted(pattern, arguments...)}};
}

template <class... Args>
Verdict cannot_tell(Pattern<Args...> pattern, const Args&... arguments) {
  return {.doubts = {formatted(pattern, arguments...)}};
}

inline Verdict found(const Finding& finding) { return {.findings = {finding}}; }

/// For a fact that could not be read. Many sound machines close /sys or the kernel log to their
/// users, so that is a skip. Anything else leaves the whole report without a verdict.
Verdict not_read(const Missing& why);

template <class... Ts>
Verdict& Verdict::rests_on(const Observed<Ts>&... facts) {
  const Missing* why = first_unknown(facts...);
  return why != nullptr ? add(not_read(*why)) : *this;
}

}  // namespace doctor
