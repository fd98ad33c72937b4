#include "output/fleet.hpp"

#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

// A spreadsheet would run a cell that starts like a formula.
std::string csv_text(std::string_view text) {
  const std::string plain = printable_text(text);
  return formatted("\"{}{}\"", starts_with_any(trim(plain), {"=", "+", "-", "@"}) ? "'" : "",
                   replace_all(plain, "\"", "\"\""));
}

}  // namespace

std::string fleet_as_text(const Report& report, const FleetSummary& summary,
                          const TextStyle& style) {
  Page page(style);
  const auto section = [&](std::string_view title, const Strings& lines, bool commands = false) {
    if (lines.empty() || style.quiet) return;
    page.gap();
    page.verbatim(title, 0, Color::bold);
    for (const std::string& line : lines)
      commands ? page.verbatim(line, 4, Color::green) : page.paragraph("  ", Color::plain, line, 4);
  };
  // One screen, however large the fleet; -v and the other formats have it all.
  const auto brief = [&](const std::string& nodes) {
    return style.verbose ? nodes : shortened(nodes, 200);
  };
  for (const Finding& finding : report.findings)
    section(formatted("{}[{}]: {}", finding.severity, finding.cause, brief(finding.summary)),
            finding.evidence);
  Strings lines;
  for (const NodeGroup& group : summary.not_heard_from)
    lines.push_back(formatted("{}: {}", brief(group.nodes), group.what));
  section("Not heard from", std::exchange(lines, {}));
  for (const Drift& drift : summary.drift)
    lines.push_back(formatted("{}: {} is {}, and most have {}", brief(drift.nodes), drift.trait,
                              drift.value, drift.usual));
  section("Different from the rest", lines);
  section("Not read", summary.unreadable);
  section("To drain the broken nodes (not run)", summary.drain_commands, true);
  Strings counts;
  for (const NodeGroup& group : summary.verdicts) counts.push_back(count_of_verdict(group));
  page.gap();
  page.verbatim(formatted("{}: {}.", counted(static_cast<std::size_t>(summary.nodes), "node"),
                          join(counts, ", ")),
                0, Color::bold);
  return page.text();
}

std::string fleet_as_csv(const std::vector<NodeDigest>& nodes) {
  std::string csv = "host,status,causes,summary,gpu,model";
  for (const ComparedRate& rate : compared_rates) csv.append(",").append(rate.field);
  csv += ",outlier\r\n";
  for (const NodeDigest& node : nodes) {
    Strings causes;
    for (const NodeFault& fault : node.faults) add_once(causes, fault.cause);
    const std::string start =
        formatted("{},{},{},{}", csv_text(node.host), node.verdict, csv_text(join(causes, " ")),
                  csv_text(node.faults.empty() ? "" : node.faults.front().summary));
    if (node.gpus.empty()) csv.append(start).append(compared_rates.size() + 3, ',').append("\r\n");
    for (const GpuDigest& gpu : node.gpus) {
      csv += formatted("{},{},{}", start, gpu.index, csv_text(gpu.model));
      for (const double rate : gpu.rates) csv += rate > 0 ? formatted(",{:.1f}", rate) : ",";
      csv += has(gpu.outlier, true) ? ",yes\r\n" : ",no\r\n";
    }
  }
  return csv;
}

}  // namespace doctor::output
