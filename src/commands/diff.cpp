#include <memory>

#include "commands/command.hpp"
#include "commands/output.hpp"
#include "commands/saved_report.hpp"
#include "engine/comparison.hpp"
#include "output/redaction.hpp"
#include "util/format.hpp"

namespace doctor::commands {
namespace {

struct DiffOptions {
  std::string a;
  std::string b;
};

Report compared(const DiffOptions& paths) {
  // Redacted alike, so that two users' home folders are no difference.
  const Report a = output::redacted(load_report(paths.a));
  const Report b = output::redacted(load_report(paths.b));
  const std::vector<Difference> differences = engine::compare(a, b);
  Report report{.kind = ReportKind::diff, .differences = differences};
  for (const auto& [name, saved] : {std::pair{"A", &a}, {"B", &b}}) {
    const LeftOut lost = engine::not_comparable(*saved);
    if (lost.empty()) continue;
    if (!report.remarks) report.remarks.emplace();
    report.remarks->push_back(formatted("Not compared, as ticket {} had no room for it: {}. {}",
                                        name, left_out_words(lost), how_to_get_all));
    report.status = ReportStatus::incomplete;
  }
  if (!differences.empty()) report.status = ReportStatus::warnings;
  return report;
}

}  // namespace

Command diff_command(Options& options) {
  const auto own = std::make_shared<DiffOptions>();
  return {.name = "diff",
          .description = "Say what differs between two reports, what matters first",
          .options = {required({"A", &own->a, "Report A", "FILE", Completion::files}),
                      required({"B", &own->b, "Report B", "FILE", Completion::files})},
          .formats = usual_formats(),
          .takes_rules = false,
          .exit_rule = output::ExitRule::warnings_fail,
          .run = [&options, own] { return deliver_new(compared(*own), options); }};
}

}  // namespace doctor::commands
