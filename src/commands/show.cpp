#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "commands/saved_report.hpp"
#include "engine/assessment.hpp"
#include "knowledge/causes.hpp"
#include "model/facts/request.hpp"
#include "output/redaction.hpp"
#include "util/error.hpp"

namespace doctor::commands {
namespace {

Report judged_again(const Report& saved) {
  if (saved.record.facts.find<Request>() == nullptr) {
    throw InputError(formatted(
        "this {} report holds no facts about a machine to judge again; leave out --rejudge",
        saved.kind));
  }
  Report report = engine::assess(saved.record);
  knowledge::put_site_fixes_first(report.findings);
  report.created = saved.created;
  report.host = saved.host;
  report.duration_ms = saved.duration_ms;
  // Turns the stand-in for the home folder back into $HOME in the new commands.
  return saved.redacted ? output::redacted(report) : report;
}

}  // namespace

int run_show(const Options& options) {
  const Report saved = load_report(options.arguments.at(0));
  deliver(options.rejudge ? judged_again(saved) : saved, options, false);
  return exit_ok;
}

}  // namespace doctor::commands
