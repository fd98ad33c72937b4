#pragma once

#include <string>
#include <vector>

#include "model/finding.hpp"
#include "util/format.hpp"

namespace doctor {

/// `error` means that the check could not tell.
BOOST_DEFINE_ENUM_CLASS(CheckStatus, pass, warn, fail, skip, error)

struct Verdict {
  CheckStatus status = CheckStatus::skip;
  std::string summary;
  std::vector<Finding> findings;
  bool partly_passed = false;  ///< Some GPU passed, whatever the others did.

  /// Adds a finding. The gravest one so far sets the status and the summary; a note changes
  /// neither.
  Verdict& with(const Finding& finding) {
    findings.push_back(finding);
    const bool fails = finding.severity == Severity::error && status != CheckStatus::fail;
    const bool warns = finding.severity == Severity::warning &&
                       (status == CheckStatus::pass || status == CheckStatus::skip);
    if (fails || warns) {
      status = fails ? CheckStatus::fail : CheckStatus::warn;
      summary = finding.summary;
    }
    return *this;
  }
};

template <class... Args>
Verdict pass(Pattern<Args...> pattern, const Args&... arguments) {
  return {CheckStatus::pass, formatted(pattern, arguments...), {}};
}

template <class... Args>
Verdict skip(Pattern<Args...> pattern, const Args&... arguments) {
  return {CheckStatus::skip, formatted(pattern, arguments...), {}};
}

template <class... Args>
Verdict cannot_tell(Pattern<Args...> pattern, const Args&... arguments) {
  return {CheckStatus::error, formatted(pattern, arguments...), {}};
}

inline Verdict found(const Finding& finding) {
  return Verdict{CheckStatus::pass, finding.summary, {}}.with(finding);
}

}  // namespace doctor
