#include "output/markdown_findings.hpp"

#include <algorithm>

#include "model/left_out.hpp"
#include "output/wording.hpp"
#include "util/format.hpp"

namespace doctor::output {
namespace {

constexpr std::size_t findings_on_top = 6;
constexpr std::size_t lines_for_findings = 20;
constexpr std::size_t first_evidence_lines = 4;
constexpr std::size_t most_evidence_lines = 40;
constexpr std::size_t most_command_bytes = 4000;

struct FindingParts {
  std::string title;
  std::string lead;  ///< The first evidence and the first fix.
  std::string rest;
};

std::string finding_title(const Finding& finding) {
  return formatted("<strong>{}</strong> <code>{}</code>: {}",
                   title_text(name_of(finding.severity), 20), title_text(finding.cause, 60),
                   title_text(summary_of(finding), 200));
}

std::string evidence_block(const Strings& evidence, std::size_t first, std::size_t end) {
  Strings lines;
  for (std::size_t i = first; i < std::min(end, evidence.size()); ++i) {
    lines.push_back(cut_short(evidence[i], 500));
  }
  return fenced("text", lines);
}

/// All of them exactly, or none.
std::string commands_block(const Strings& commands) {
  const std::size_t bytes = join(commands, "\n").size();
  if (bytes > most_command_bytes) {
    return formatted("Its commands are too long to show here: {} bytes.\n\n", bytes);
  }
  if (!std::ranges::all_of(commands, shows_unchanged)) {
    return "Its commands hold characters that can't be shown here.\n\n";
  }
  return fenced("sh", commands);
}

std::string fix_block(const Fix& fix, bool is_first) {
  std::string block =
      formatted("**{}:** {}\n\n", inline_text(fix_heading(fix, is_first, false), 300),
                inline_text(fix.description, 1000));
  block += commands_block(fix.commands);
  if (fix.lasting) block += inline_text(*fix.lasting, 1000) + "\n\n";
  return block;
}

/// One command can mend several findings. It is shown once.
std::string first_fix_block(const std::vector<Finding>& findings, std::size_t index) {
  if (findings[index].fixes.empty()) return "";
  const Fix& fix = findings[index].fixes.front();
  for (std::size_t i = 0; i < std::min(index, findings_on_top) && !fix.commands.empty(); ++i) {
    if (findings[i].fixes.empty()) continue;
    const Fix& earlier = findings[i].fixes.front();
    if (earlier.commands == fix.commands && earlier.description == fix.description) {
      return formatted("**Fix:** the same as for finding {} above.\n\n", i + 1);
    }
  }
  return fix_block(fix, true);
}

std::string lead_of(const std::vector<Finding>& findings, std::size_t index) {
  const Finding& finding = findings[index];
  std::string lead = evidence_block(finding.evidence, 0, first_evidence_lines);
  if (finding.action > Action::none) {
    lead += formatted("**Action:** {}\n\n", inline_text(action_line(finding), 100));
  }
  return lead + first_fix_block(findings, index);
}

std::string rest_of(const Finding& finding) {
  std::string body = evidence_block(finding.evidence, first_evidence_lines, most_evidence_lines);
  if (finding.evidence.size() > most_evidence_lines) {
    body += formatted("No room here for {} of evidence.\n\n",
                      counted(finding.evidence.size() - most_evidence_lines, "more line"));
  }
  Strings names;
  if (!body.empty()) names.emplace_back("evidence");
  for (std::size_t i = 1; i < finding.fixes.size(); ++i) body += fix_block(finding.fixes[i], false);
  if (finding.fixes.size() > 1) names.emplace_back("fixes");
  if (body.empty()) return body;
  return "<blockquote>\n\n" + folded("More " + join(names, " and "), body) + "</blockquote>\n\n";
}

/// Room goes to the leads of all findings before it goes to the rest of any.
std::vector<FindingParts> parts_that_fit(const std::vector<Finding>& findings, Room& room) {
  constexpr std::string_view no_room_for_rest = "No room here for more of it.\n\n";
  std::vector<FindingParts> all;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    FindingParts parts{finding_title(findings[i]), lead_of(findings, i)};
    const std::string frame = folded(parts.title, no_room_for_details, true);
    if (!room.take(frame) && i >= findings_on_top) break;
    if (!room.take(parts.lead)) parts.lead = no_room_for_details;
    all.push_back(std::move(parts));
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].lead == no_room_for_details) continue;
    all[i].rest = rest_of(findings[i]);
    if (!room.take(all[i].rest)) all[i].rest = no_room_for_rest;
  }
  return all;
}

std::string finding_fold(const FindingParts& parts, bool is_open) {
  if (parts.lead.empty() && parts.rest.empty()) return formatted("<p>{}</p>\n\n", parts.title);
  return folded(parts.title, parts.lead + parts.rest, is_open);
}

}  // namespace

std::string findings_as_markdown(const std::vector<Finding>& findings, Room& room) {
  const std::vector<FindingParts> all = parts_that_fit(findings, room);
  const std::size_t on_top = std::min(all.size(), findings_on_top);
  std::size_t height = 0;
  for (std::size_t i = 0; i < on_top; ++i) height += height_of(summary_of(findings[i]));
  std::string page;
  for (std::size_t i = 0; i < on_top; ++i) {
    height += height_of(all[i].lead) + (all[i].rest.empty() ? 0 : 1);
    const bool is_open = height <= lines_for_findings && findings[i].severity != Severity::note;
    page += finding_fold(all[i], is_open);
  }
  std::string more;
  for (std::size_t i = on_top; i < all.size(); ++i) more += finding_fold(all[i], false);
  if (all.size() < findings.size()) {
    more += formatted("No room here for {}.\n\n", counted(findings.size() - all.size(), "finding"));
  }
  return page + folded(counted(findings.size() - on_top, "more finding"), more);
}

}  // namespace doctor::output
