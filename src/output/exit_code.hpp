#pragma once

#include "model/report.hpp"
#include "output/format.hpp"

namespace doctor::output {

inline constexpr int exit_ok = 0;
inline constexpr int exit_broken = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_no_verdict = 3;
inline constexpr int exit_bad_use_of_run = 125;

/// What a command makes of its report's status.
enum class ExitRule { by_status, warnings_fail, always_ok, of_command };

struct ExitTerms {
  ExitRule rule = ExitRule::by_status;
  Format format = Format::text;
  bool strict = false;
};

/// For every command and format. A status from a newer release is no verdict.
int exit_code_of(const Report& report, const ExitTerms& terms = {});
int exit_code_for_bad_input(Format format);

}  // namespace doctor::output
