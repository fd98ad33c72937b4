#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "commands/saved_report.hpp"
#include "engine/comparison.hpp"
#include "output/redaction.hpp"

namespace doctor::commands {

int run_diff(const Options& options) {
  // Redacted alike, so that two users' home folders are no difference.
  const Report a = output::redacted(load_report(options.arguments.at(0)));
  const Report b = output::redacted(load_report(options.arguments.at(1)));
  Report report{.kind = ReportKind::diff};
  report.differences = engine::compare(a, b);
  report.status = report.differences->empty() ? ReportStatus::healthy : ReportStatus::warnings;
  stamp(report);
  deliver(report, options);
  return report.differences->empty() ? exit_ok : exit_broken;
}

}  // namespace doctor::commands
