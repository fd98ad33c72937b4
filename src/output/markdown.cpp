#include "output/markdown.hpp"

#include "output/text.hpp"
#include "output/topics.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

// Character references are text everywhere: they open no tag, link, emphasis or table cell.
std::string inline_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable_text(text)) {
    escaped += contains("&<>`*_[]|\\~$@#!", std::string_view(&c, 1))
                   ? formatted("&#{};", static_cast<int>(c))
                   : std::string(1, c);
  }
  return escaped;
}

// The fence is longer than any run of backticks inside, so nothing inside can close it.
std::string fenced(std::string_view language, const Strings& lines) {
  std::string body;
  for (const std::string& line : lines) body += printable_text(line) + "\n";
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char c : body) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return formatted("{0}{1}\n{2}{0}\n\n", std::string(longest + 1, '`'), language, body);
}

std::string folded(std::string_view title, std::string_view body) {
  return formatted("<details><summary>{}</summary>\n\n{}</details>\n\n", title, body);
}

std::string finding_section(const Finding& finding) {
  std::string section = formatted(
      "#### {} {}: {}{}\n\n", finding.severity, inline_text(finding.cause),
      inline_text(finding.summary),
      finding.confidence == Confidence::confirmed ? "" : formatted(" ({})", finding.confidence));
  if (!finding.evidence.empty()) section += fenced("text", finding.evidence);
  for (const Fix& fix : finding.fixes) {
    section += formatted("**{}:** {}\n\n",
                         inline_text(fix_heading(fix, &fix == finding.fixes.data(), false)),
                         inline_text(fix.description));
    if (!fix.commands.empty()) section += fenced("sh", fix.commands);
  }
  return section;
}

}  // namespace

std::string as_markdown(const Report& report, std::string_view json) {
  if (report.manual || report.entries || report.differences || report.fleet)
    return fenced("text", split(trim(as_text(report, {}), "\n"), '\n'));
  std::string page =
      formatted("### cuda-doctor {}: {}\n\n**{}.**\n\n", inline_text(name_of(report.kind)),
                inline_text(name_of(report.status)),
                inline_text(trim(capability_line(report) + " " + tally(report))));
  for (const Finding& finding : report.findings) page += finding_section(finding);
  for (const std::string& remark : report.remarks.value_or(Strings{}))
    page += formatted("Note: {}\n\n", inline_text(remark));
  if (report.files)
    page +=
        folded("Files", fenced("text", split(trim(files_as_text(*report.files, {}), "\n"), '\n')));
  if (!report.checks.empty()) {
    std::string table = "| Check | Status | Summary |\n| --- | --- | --- |\n";
    for (const CheckResult& check : report.checks)
      table += formatted("| {} | {} | {} |\n", inline_text(check.id), check.status,
                         inline_text(check.summary));
    page += folded("All checks", table + "\n");
  }
  const std::string inert = replace_all(replace_all(json, "`", "\\u0060"), "<", "\\u003c");
  return page + folded(formatted("Whole report, for cuda-doctor show ({}, {})",
                                 inline_text(report.tool.version), inline_text(report.created)),
                       fenced("json", {inert}));
}

}  // namespace doctor::output
