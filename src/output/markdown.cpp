#include "output/markdown.hpp"

#include <algorithm>

#include "output/log_lines.hpp"
#include "output/markdown_findings.hpp"
#include "output/pasted_report.hpp"
#include "output/peer_table.hpp"
#include "output/text.hpp"
#include "output/ticket_json.hpp"
#include "output/topics.hpp"
#include "output/versions.hpp"
#include "output/wording.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::output {
namespace {

/// Of the part for people. With less than the least, the report below it must give way instead.
constexpr std::size_t most_page_bytes = 24'000;
constexpr std::size_t least_page_bytes = 6000;

constexpr std::size_t lines_of_text_on_top = 24;
constexpr std::size_t notes_on_top = 3;

/// Each line with those that are indented below it, so that the commands of a fix stay together.
std::vector<Strings> passages_of(std::string_view text) {
  std::vector<Strings> passages;
  for (const auto line : lines_of(trim(text, "\n"))) {
    if (passages.empty() || !line.starts_with("    ")) passages.emplace_back();
    passages.back().emplace_back(line);
  }
  return passages;
}

/// Text as a terminal shows it: up to `open_lines` in view, and what else fits in a fold.
std::string text_block(std::string_view title, std::string_view text, std::size_t open_lines,
                       Room& room) {
  constexpr std::size_t longest_passage = 4000;
  Strings open;
  Strings rest;
  std::size_t without_room = 0;
  for (Strings& passage : passages_of(text)) {
    const std::size_t lines = passage.size();
    if (join(passage, "\n").size() > longest_passage) {
      passage = {formatted("(too long to show here: {})", counted(lines, "line"))};
    }
    if (without_room > 0 || !room.take(fenced("", passage))) {
      without_room += lines;
      continue;
    }
    const bool is_on_top = rest.empty() && open.size() + passage.size() <= open_lines;
    append(is_on_top ? open : rest, passage);
  }
  if (without_room > 0) {
    rest.push_back(formatted("(no room here for {})", counted(without_room, "more line")));
  }
  return fenced("text", open) + folded(title, fenced("text", rest));
}

/// These have a text of their own, in place of checks.
bool is_a_listing(const Report& report) {
  return report.manual || report.entries || report.differences || report.recommendations;
}

std::string verdict_block(const Report& report) {
  std::string block = "### cuda-doctor " + inline_text(name_of(report.kind), 20);
  if (!is_a_listing(report)) block += ": " + inline_text(name_of(report.status), 20);
  block += "\n\n";
  std::string verdict = capability_line(report) + " " + tally(report) + ".";
  if (report.fleet || report.differences) {
    verdict = as_text(report, {.quiet = true});
  } else if (is_a_listing(report)) {
    return block;
  }
  block += formatted("**{}**", inline_text(trim(replace_all(verdict, "  ", " ")), 250));
  if (const std::string basis = basis_line(report); !basis.empty()) {
    block += " " + inline_text(basis, 200);
  }
  return block + "\n\n";
}

std::string list_item(std::string_view name, std::string_view markdown) {
  return formatted("- **{}:** {}\n", name, markdown);
}

/// The command is shown exactly, or not at all.
std::string command_items(const Report& report) {
  if (!report.command) return "";
  std::string items;
  const WatchedCommand watched = report.record.facts.get<WatchedCommand>().value_or({});
  if (watched.line.size() > 400 || !shows_unchanged(watched.line)) {
    items = list_item("Command", formatted("can't be shown here ({} bytes)", watched.line.size()));
  } else if (!watched.line.empty()) {
    items = list_item("Command", code_span(watched.line));
  }
  const std::string ending =
      or_else(watched.ending, formatted("exit code {}", report.command->exit_code));
  std::string result = formatted("{}; used the GPU: {}", ending, report.command->used_gpu);
  if (report.command->runs > 1) result += formatted("; ran {} times", report.command->runs);
  return items + list_item("Result", inline_text(result, 150));
}

std::string versions_block(const Report& report) {
  std::string items = command_items(report);
  const std::string logged = logged_machine_line(report.log.value_or(LogSummary{}));
  if (!logged.empty()) items += list_item("The log shows", inline_text(after(logged, ": "), 250));
  for (const VersionLine& line : versions_of(report)) {
    items += list_item(line.name, inline_text(line.text, line.name == "Packages" ? 400 : 150));
  }
  return items + "\n";
}

std::string notes_block(const Report& report, Room& room) {
  Strings notes = remarks_of(report);
  // Without a verdict, this is the news.
  for (const CheckResult& check : report.checks) {
    if (report.status != ReportStatus::incomplete || check.status != CheckStatus::error) continue;
    notes.push_back(formatted("{} could not tell: {}", check.id, check.summary));
  }
  std::string block;
  std::string more;
  for (std::size_t i = 0; i < notes.size(); ++i) {
    const std::string note = formatted("Note: {}\n\n", inline_text(notes[i], 400));
    if (i < notes_on_top && more.empty() && room.take(note)) {
      block += note;
    } else {
      more += replace_all(cut_short(notes[i], 1000), "\n", " ") + "\n";
    }
  }
  return block + text_block("More notes", more, 0, room);
}

std::string table_of(const std::vector<CheckResult>& checks) {
  if (checks.empty()) return "";
  std::string table = "| Check | Status | Summary |\n| --- | --- | --- |\n";
  for (const CheckResult& check : checks) {
    table += formatted("| {} | {} | {} |\n", inline_text(check.id, 60),
                       inline_text(name_of(check.status), 20), inline_text(check.summary, 300));
  }
  return table + "\n";
}

std::string checks_block(std::vector<CheckResult> checks, Room& room) {
  std::string table = table_of(checks);
  if (room.take(table)) return folded("All checks", table);
  const std::size_t total = checks.size();
  std::erase_if(checks, [](const CheckResult& check) {
    return check.status == CheckStatus::pass || check.status == CheckStatus::skip;
  });
  if (!room.take(table_of(checks))) checks.clear();
  return folded("Checks", formatted("{}No room here for {}.\n\n", table_of(checks),
                                    counted(total - checks.size(), "check")));
}

/// Findings have the screen where there are any.
std::size_t open_lines_for(const Report& report) {
  return report.findings.empty() ? lines_of_text_on_top : 0;
}

std::string topics_block(const Report& report, Room& room) {
  std::string text;
  for (const Topic& topic : topics_of(report)) {
    const std::string line = formatted("{:<6}{:<10}{}", topic.status, topic.name, topic.summary);
    text += replace_all(cut_short(line, 300), "\n", " ") + "\n";
  }
  return text_block("Topics", text, open_lines_for(report), room);
}

std::string details_block(const Report& report, Room& room) {
  const std::size_t open_lines = open_lines_for(report);
  if (report.fleet || is_a_listing(report)) {
    return text_block("Details", as_text(report, {.verbose = true}), open_lines, room);
  }
  std::string block = notes_block(report, room);
  if (const auto* watched = report.record.facts.find<WatchedCommand>()) {
    block += text_block("From the command's output", watched->output, 0, room);
  }
  if (report.log) {
    block += text_block("Who failed", join(failed_process_lines(*report.log, true), "\n"), 0, room);
  }
  if (report.gpus) {
    block += text_block("Peer matrix", join(peer_table(*report.gpus), "\n"), 0, room);
  }
  if (report.files) {
    block += text_block("Files", files_as_text(*report.files, {}), open_lines / 2, room);
  }
  return block;
}

/// The part for people. It passes `bytes` only by lines that it always has: the verdict, the
/// versions, the titles of folds and of the first findings. Those are cut to 16 KB at the worst.
std::string page_for_people(const Report& report, std::size_t bytes, bool is_short) {
  constexpr std::size_t for_titles_of_folds = 1000;
  std::string page = verdict_block(report) + versions_block(report);
  Room room(bytes - std::min(bytes, size_as_sent(page) + for_titles_of_folds));
  page += findings_as_markdown(report.findings, room);
  page += details_block(report, room);
  return page + (is_short ? topics_block(report, room) : checks_block(report.checks, room));
}

std::string report_fold(std::string_view json, bool is_whole) {
  const std::string title =
      formatted("{} report, {}", is_whole ? "Whole" : "Shortened", title_before_report);
  return folded(title, formatted("```json\n{}\n```\n\n", json));
}

/// None where the report would lose something.
std::optional<std::string> whole_ticket(const Report& report) {
  const std::optional<std::string> json = whole_ticket_json(report, largest_ticket_bytes);
  if (!json) return std::nullopt;
  const std::string fold = report_fold(*json, !report.left_out);
  Room room(largest_ticket_bytes);
  if (!room.take(fold)) return std::nullopt;
  const std::string page = page_for_people(report, std::min(room.left(), most_page_bytes), false);
  // To keep the report whole is worth a page without details, but not one without the fixes.
  const bool is_cramped = room.left() < least_page_bytes && contains(page, no_room_for_details);
  if (is_cramped || !room.take(page)) return std::nullopt;
  return page + fold;
}

std::string shortened_ticket(const Report& report) {
  constexpr std::size_t for_note_and_fold = 1200;
  const std::string least_page = page_for_people(report, least_page_bytes, false);
  const FittedJson json = fitted_ticket_json(
      report, largest_ticket_bytes - size_as_sent(least_page) - for_note_and_fold);
  std::string end = report_fold(json.text, json.left_out.empty());
  // The names of fields are letters, dots and underscores, so this is Markdown as it stands.
  if (!json.left_out.empty()) end = formatted("{}\n\n{}", left_out_remark(json.left_out), end);
  // A fact that did not fit has left some room.
  Room room(largest_ticket_bytes - size_as_sent(end));
  const std::string page = page_for_people(report, std::min(room.left(), most_page_bytes), false);
  return (room.take(page) ? page : least_page) + end;
}

}  // namespace

std::string as_markdown(const Report& report) {
  if (const std::optional<std::string> ticket = whole_ticket(report)) return *ticket;
  return shortened_ticket(report);
}

std::string as_short_markdown(const Report& report) {
  const std::string page = page_for_people(report, most_page_bytes, true);
  return formatted("{}This is the short form. {}\n", page, how_to_get_all);
}

}  // namespace doctor::output
