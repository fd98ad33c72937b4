#pragma once

#include <vector>

#include "engine/selection.hpp"
#include "model/report.hpp"

namespace doctor::engine {

struct RootCause {
  Finding finding;  ///< With the severity that its check gave it, whether or not its capability is
                    ///< needed.
  std::vector<checks::Scope> scopes;  ///< Of the checks that found it.
  Keywords failed_checks;  ///< Those of the finding's checks that failed or warned, not those that
                           ///< were only blocked.
};

struct Diagnosis {
  std::vector<CheckResult> checks;
  std::vector<RootCause> causes;     ///< The one to fix first on top.
  std::vector<GpuId> gpus_in_doubt;  ///< A check could not tell about these.

  /// `skip` for a check that was not judged.
  CheckStatus status_of(std::string_view id) const;
  CheckStatus status_of(checks::CheckId id) const;
  const RootCause* find(const Finding& finding) const;
};

/// Judges the checks, and folds their symptoms into root causes. Pure.
/// The result's `checks` holds every check; its `causes` are those that touch the selected ones.
Diagnosis diagnose(const Facts& facts, const CheckList& selected);

}  // namespace doctor::engine
