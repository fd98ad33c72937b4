#include <memory>

#include "commands/command.hpp"
#include "commands/output.hpp"
#include "commands/saved_report.hpp"
#include "engine/assessment.hpp"
#include "knowledge/causes.hpp"
#include "model/left_out.hpp"
#include "model/unknown_values.hpp"
#include "output/redaction.hpp"
#include "util/error.hpp"
#include "util/format.hpp"

namespace doctor::commands {
namespace {

struct ShowOptions {
  std::string path;
  bool rejudge = false;
};

Report judged_again(const Report& saved) {
  // Even a lost trial can change the cause that is named.
  if (const LeftOut lost = left_out_of(saved, "facts"); !lost.empty()) {
    throw InputError(
        formatted("this ticket can't be judged again, as it had no room for {}\nLeave out "
                  "--rejudge, or ask for the file that the same command writes with -o report.json",
                  left_out_words(lost)));
  }
  if (saved.record.facts.find<Request>() == nullptr && !saved.command) {
    throw InputError(formatted(
        "this {} report holds no facts about a machine to judge again; leave out --rejudge",
        saved.kind));
  }
  Report report = engine::assess(saved.record);
  knowledge::put_site_fixes_first(report.findings);
  // Today's checks can't tell whether such a value is a fault.
  if (!unknown_values(report).empty()) withhold_pass(report);
  report.created = saved.created;
  report.host = saved.host;
  report.duration_ms = saved.duration_ms;
  // Turns the stand-in for the home folder back into $HOME in the new commands.
  if (saved.redacted) return output::redacted(report);
  return report;
}

Report run_show(const Options& options, const ShowOptions& own) {
  Report report = load_report(own.path);
  if (own.rejudge) report = judged_again(report);
  deliver(report, options, false);
  return report;
}

}  // namespace

Command show_command(Options& options) {
  const auto own = std::make_shared<ShowOptions>();
  const OptionList list{
      required({"report", &own->path, "A JSON report, or text that holds one; - for standard input",
                "FILE", Completion::files}),
      {"--rejudge", &own->rejudge,
       "Run today's checks on its facts; touches nothing on this machine"}};
  return {.name = "show",
          .description = "Render a saved report",
          .options = list,
          .formats = usual_formats(),
          .exit_rule = output::ExitRule::always_ok,
          .run = [&options, own] { return run_show(options, *own); }};
}

}  // namespace doctor::commands
