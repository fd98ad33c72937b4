#include "checks/check.hpp"
#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "knowledge/causes.hpp"

namespace doctor::commands {

int run_list(const Options& options) {
  Report report{.kind = ReportKind::list};
  auto& entries = report.entries.emplace();
  if (options.arguments.at(0) == "checks") {
    for (const checks::Check& check : checks::all_checks())
      entries.push_back({std::string(check.id), std::string(check.question)});
  } else {
    for (const knowledge::CauseChapter& chapter : knowledge::cause_chapters()) {
      for (const ManualPage& page : chapter.pages) entries.push_back({page.cause, page.title});
    }
  }
  stamp(report);
  deliver(report, options);
  return exit_ok;
}

}  // namespace doctor::commands
