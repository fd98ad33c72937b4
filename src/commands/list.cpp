#include <memory>

#include "checks/check.hpp"
#include "commands/command.hpp"
#include "commands/output.hpp"
#include "knowledge/causes.hpp"

namespace doctor::commands {
namespace {

BOOST_DEFINE_ENUM_CLASS(Listed, checks, causes)

Report list_of(Listed what) {
  Report report{.kind = ReportKind::list};
  auto& entries = report.entries.emplace();
  if (what == Listed::checks) {
    for (const checks::Check& check : checks::all_checks()) {
      entries.push_back({std::string(check.id), std::string(check.question)});
    }
    return report;
  }
  for (const knowledge::CauseChapter& chapter : knowledge::cause_chapters()) {
    for (const ManualPage& page : chapter.pages) entries.push_back({page.cause, page.title});
  }
  return report;
}

}  // namespace

Command list_command(Options& options) {
  const auto what = std::make_shared<Listed>();
  return {.name = "list",
          .description = "List the ids of checks or causes, each with one line",
          .options = {required({"what", choice_of<Listed>(what.get()), "Which to list"})},
          .formats = usual_formats(),
          .run = [&options, what] { return deliver_new(list_of(*what), options); }};
}

}  // namespace doctor::commands
