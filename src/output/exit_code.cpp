#include "output/exit_code.hpp"

namespace doctor::output {
namespace {

struct ExitCodes {
  int warnings;
  int broken;
  int bad_input;
};

ExitCodes exit_codes_in(Format format) {
  // Nagios has 1 for WARNING, 2 for CRITICAL and 3 for UNKNOWN.
  if (format == Format::nagios) return {.warnings = 1, .broken = 2, .bad_input = 3};
  // These suit node-problem-detector too: 1 is a fault, and anything higher is unknown.
  return {.warnings = exit_ok, .broken = exit_broken, .bad_input = exit_bad_input};
}

}  // namespace

int exit_code_of(const Report& report, const ExitTerms& terms) {
  if (terms.rule == ExitRule::of_command && report.command) return report.command->exit_code;
  if (terms.rule == ExitRule::always_ok || report.status == ReportStatus::healthy) return exit_ok;
  const ExitCodes codes = exit_codes_in(terms.format);
  if (report.status == ReportStatus::broken) return codes.broken;
  if (report.status != ReportStatus::warnings) return exit_no_verdict;
  if (terms.strict || terms.rule == ExitRule::warnings_fail) return codes.broken;
  return codes.warnings;
}

int exit_code_for_bad_input(Format format) { return exit_codes_in(format).bad_input; }

}  // namespace doctor::output
