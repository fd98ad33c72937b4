#pragma once

#include <optional>

#include "model/finding.hpp"
#include "model/inspected_file.hpp"
#include "util/gpu_code.hpp"

namespace doctor::checks {

struct Coverage {
  CodeVerdict verdict = CodeVerdict::no_gpu_code;
  int fatbins = 0;
  int runnable = 0;                    ///< As they are, or after the driver compiles their PTX.
  std::optional<Version> refused_ptx;  ///< PTX that would serve, were the driver new enough.
};

/// Weighs how much of the code serves a GPU. Where `driver` is not known, any PTX is taken to be
/// readable.
Coverage coverage_of(const GpuCode& code, int sm, std::optional<Version> driver);
std::string explain_coverage(const Coverage& coverage, int sm);
/// The targets of cubins or of PTX, each once, in order.
std::vector<TargetCount> count_targets(const GpuCode& code, bool ptx);

/// For code that can't run or only partly runs: the cause and the evidence. The fix is the
/// caller's.
std::optional<Finding> coverage_fault(const std::string& what, const std::string& file,
                                      const GpuCode& code, int sm, std::optional<Version> driver);

}  // namespace doctor::checks
