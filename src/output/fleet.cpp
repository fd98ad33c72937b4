#include "output/fleet.hpp"

#include "output/cut.hpp"
#include "output/wording.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

void write_section(Page& page, std::string_view title, const Strings& lines) {
  page.gap();
  page.verbatim(title, 0, Color::bold);
  for (const std::string& line : lines) page.paragraph("  ", Color::plain, line, 4);
}

void write_sections(Page& page, const Report& report, const FleetSummary& summary) {
  // One screen, however large the fleet; -v and the other formats have it all.
  const auto brief = [&](const std::string& nodes) {
    if (page.style().verbose) return nodes;
    return cut_to(nodes, 200);
  };
  for (const Finding& finding : report.findings) {
    const std::string title =
        formatted("{}[{}]: {}", finding.severity, finding.cause, brief(finding.summary));
    write_section(page, title, finding.evidence);
  }
  Strings silent;
  for (const NodeGroup& group : summary.not_heard_from) {
    silent.push_back(formatted("{}: {}", brief(group.nodes), group.what));
  }
  if (!silent.empty()) write_section(page, "Not heard from", silent);
  Strings different;
  for (const Drift& drift : summary.drift) {
    different.push_back(formatted("{}: {} is {}, and most have {}", brief(drift.nodes), drift.trait,
                                  drift.value, drift.usual));
  }
  if (!different.empty()) write_section(page, "Different from the rest", different);
  if (!summary.unreadable.empty()) write_section(page, "Not read", summary.unreadable);
  page.paragraphs(remarks_of(report));
  if (summary.drain_commands.empty()) return;
  write_section(page, "To drain the broken nodes (not run)", {});
  for (const std::string& command : summary.drain_commands) page.verbatim(command, 4, Color::green);
}

std::string csv_text(std::string_view text) {
  std::string cell = replace_all(printable_text(text), "\"", "\"\"");
  // A spreadsheet would run a cell that starts like a formula.
  if (starts_with_any(trim(cell), {"=", "+", "-", "@"})) cell.insert(0, "'");
  return '"' + cell + '"';
}

std::string csv_cells_of(const NodeDigest& node) {
  std::string status = name_of(node.verdict);
  if (!is_known(node.verdict)) status = csv_text(status);
  Strings causes;
  for (const NodeFault& fault : node.faults) add_once(causes, fault.cause);
  std::string summary;
  if (!node.faults.empty()) summary = node.faults.front().summary;
  if (node.faults.size() > 1) summary += formatted(" (and {} more)", node.faults.size() - 1);
  return join({csv_text(node.host), status, csv_text(join(causes, " ")), csv_text(summary)}, ",");
}

}  // namespace

std::string count_of_verdict(const NodeGroup& group) {
  const auto verdict = enum_named<NodeVerdict>(group.what);
  if (verdict == NodeVerdict::silent) return formatted("{} not heard from", group.count);
  if (verdict == NodeVerdict::warnings) return formatted("{} with warnings", group.count);
  return formatted("{} {}", group.count, group.what);
}

std::string fleet_as_text(const Report& report, const FleetSummary& summary,
                          const TextStyle& style) {
  Page page(style);
  if (!style.quiet) write_sections(page, report, summary);
  Strings counts;
  for (const NodeGroup& group : summary.verdicts) counts.push_back(count_of_verdict(group));
  if (counts.empty()) counts = {"no verdict"};
  const std::string nodes = counted(static_cast<std::size_t>(summary.nodes), "node");
  page.gap();
  page.verbatim(formatted("{}: {}.", nodes, join(counts, ", ")), 0, Color::bold);
  return page.text();
}

std::string fleet_as_csv(const std::vector<NodeDigest>& nodes) {
  std::string csv = "host,status,causes,summary,gpu,model";
  for (const ComparedRate& rate : compared_rates) csv.append(",").append(rate.field);
  csv += ",outlier\r\n";
  for (const NodeDigest& node : nodes) {
    const std::string start = csv_cells_of(node);
    if (node.gpus.empty()) csv.append(start).append(compared_rates.size() + 3, ',').append("\r\n");
    for (const GpuDigest& gpu : node.gpus) {
      csv += formatted("{},{},{}", start, gpu.index, csv_text(gpu.model));
      for (const double rate : gpu.rates) {
        csv += ',';
        if (rate > 0) csv += formatted("{:.1f}", rate);
      }
      csv += has(gpu.outlier, true) ? ",yes\r\n" : ",no\r\n";
    }
  }
  return csv;
}

}  // namespace doctor::output
