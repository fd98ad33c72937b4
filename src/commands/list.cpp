#include "checks/check.hpp"
#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "knowledge/causes/catalogue.hpp"

namespace doctor::commands {

int run_list(const Options& options) {
  Report report{.kind = ReportKind::list};
  auto& entries = report.entries.emplace();
  if (options.arguments.at(0) == "checks") {
    for (const checks::Check& check : checks::all_checks())
      entries.push_back({std::string(check.id), std::string(check.question)});
  } else {
    for (const checks::CauseGroup& group : checks::cause_groups()) {
      for (const checks::CausePage& page : group.pages)
        entries.push_back({name_of(page.cause), std::string(page.title)});
    }
  }
  stamp(report);
  deliver(report, options);
  return exit_ok;
}

}  // namespace doctor::commands
