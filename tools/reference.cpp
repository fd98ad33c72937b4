#include "checks/check.hpp"
#include "commands/options.hpp"
#include "knowledge/causes.hpp"
#include "tools/pages.hpp"
#include "util/format.hpp"

namespace doctor::manual {
namespace {

std::string spelling(const commands::OptionUsage& option) {
  return std::string(trim(join(option.names, ", ") + " " + option.value));
}

std::string roff(std::string_view text) {
  const std::string escaped =
      replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
  return escaped.starts_with('.') ? "\\&" + escaped : escaped;
}

std::string roff_entry(std::string_view term, std::string_view meaning) {
  return formatted(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string markdown(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += contains("\\<*|$", {&c, 1}) ? std::string{'\\', c} : std::string{c};
  return escaped;
}

std::string page_head(std::string_view title) {
  return formatted("<!-- {} -->\n# {}\n", generated_notice, title);
}

}  // namespace

std::string man_page() {
  std::string page = formatted(R"(.\" {}
.TH CUDA\-DOCTOR 1 "" "cuda\-doctor {}" "User Commands"
.SH NAME
cuda\-doctor \- tell why CUDA does not work, and how to fix it
.SH SYNOPSIS
\fBcuda\-doctor\fR [\fICOMMAND\fR] [\fIOPTION\fR...]
.SH DESCRIPTION
Runs ordered checks and a real kernel, names the root cause of a fault, and tries a fix before it offers it.
It changes nothing on the machine and opens no network connection.
.SH COMMANDS
)",
                               generated_notice, DOCTOR_VERSION);
  for (const commands::CommandUsage& command : commands::command_usages()) {
    page += formatted(".SS {}\n{}.\n", command.name, roff(command.description));
    for (const commands::OptionUsage& option : command.options)
      page += roff_entry(spelling(option), option.description);
  }
  page += ".SH EXIT STATUS\n" + roff_entry("0", "All that is needed works.") +
          roff_entry(
              "1",
              "Something does not; for explain, a cause was named; for diff, the reports differ.") +
          roff_entry("2", "Wrong usage, or an input that can't be read.") +
          roff_entry("3", "No verdict could be reached.") + ".SH ENVIRONMENT\n" +
          roff_entry("NO_COLOR", "Switches colour off.") +
          roff_entry("CUDA_DOCTOR_RULES", "The folder of site rules, where --rules names none.") +
          ".SH CHECKS\n";
  for (const checks::Check& check : checks::all_checks())
    page += roff_entry(check.id, check.question);
  page +=
      ".SH CAUSES\n\\fBcuda\\-doctor explain \\-\\-cause\\fR \\fIID\\fR prints each one's page.\n";
  for (const knowledge::CauseChapter& group : knowledge::cause_chapters()) {
    for (const ManualPage& cause : group.pages) page += roff_entry(cause.cause, cause.title);
  }
  return page;
}

std::string commands_page() {
  std::string page = page_head("Commands");
  for (const commands::CommandUsage& command : commands::command_usages()) {
    page += formatted("\n## {}\n\n{}.\n", command.name, markdown(command.description));
    if (!command.options.empty()) page += "\n| Option | Meaning |\n| --- | --- |\n";
    for (const commands::OptionUsage& option : command.options)
      page += formatted("| `{}` | {} |\n", replace_all(spelling(option), "|", "\\|"),
                        markdown(option.description));
  }
  return page;
}

std::string checks_page() {
  constexpr std::string_view needs[] = {"run", "build", "run, build", "python"};
  std::string page = page_head("Checks") +
                     "\nIn the order of a report. `--only` and `--skip` take these ids, or the "
                     "area before the dot. A failure "
                     "counts where its\ncapability is [needed](../check.md).\n\n"
                     "| Check | Question | Capability | In `check` | In `validate`, from level "
                     "|\n| --- | --- | --- | --- | --- |\n";
  for (const checks::Check& check : checks::all_checks()) {
    page +=
        formatted("| `{}` | {} | {} | {} | {} |\n", check.id, markdown(check.question),
                  needs[static_cast<std::size_t>(check.scope)], check.only_in_validate ? "" : "yes",
                  check.level ? name_of(*check.level) : "");
  }
  return page;
}

std::string causes_page() {
  std::string page = page_head("Causes") +
                     "\nThe remedies here hold on any machine; a report's own fixes fit the one at "
                     "hand. Their commands need "
                     "the hardware or\nthe installation that has the fault.\n";
  for (const knowledge::CauseChapter& group : knowledge::cause_chapters()) {
    page += formatted("\n## {}\n", group.title);
    for (const ManualPage& cause : group.pages) {
      page += formatted("\n### {}\n\n**{}**\n\n{}\n\n{}\n", cause.cause, markdown(cause.title),
                        markdown(cause.explanation), markdown(cause.remedy));
      if (!cause.commands.empty())
        page += formatted("\n```text\n{}\n```\n", join(cause.commands, "\n"));
    }
  }
  return page;
}

}  // namespace doctor::manual
