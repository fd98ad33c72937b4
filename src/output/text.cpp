#include "output/text.hpp"

#include <algorithm>

#include "output/fleet.hpp"
#include "output/log_lines.hpp"
#include "output/peer_table.hpp"
#include "output/topics.hpp"
#include "output/wording.hpp"
#include "util/format.hpp"

namespace doctor::output {
namespace {

void write_checks(Page& page, const Report& report) {
  if (page.style().verbose || report.gpus) {
    for (const CheckResult& check : report.checks) {
      page.status_line(check.status, check.id, 27, check.summary);
    }
    return;
  }
  for (const Topic& topic : topics_of(report)) {
    page.status_line(topic.status, topic.name, 10, topic.summary);
  }
}

std::string rate_cell(std::optional<double> rate) {
  if (!rate) return "-";
  return formatted("{:.0f}", *rate);
}

void write_gpus(Page& page, const std::vector<GpuResult>& gpus) {
  // On a node with one GPU, the checks' own lines have said it all.
  if (gpus.size() < 2) return;
  page.gap();
  page.verbatim("GPU  PCI address   copy GB/s  to GPU  to host  TFLOP/s  verdict", 2, Color::bold);
  for (const GpuResult& gpu : gpus) {
    const Measurements& rates = gpu.measurements;
    std::string verdict = name_of(gpu.status);
    if (gpu.status == ReportStatus::incomplete) verdict = "not tested";
    const std::string row =
        formatted("{:<4} {:<13} {:>9} {:>7} {:>8} {:>8}  {}", gpu.index, gpu.pci,
                  rate_cell(rates.memory_copy_gb_s), rate_cell(rates.host_to_device_gb_s),
                  rate_cell(rates.device_to_host_gb_s), rate_cell(rates.tensor_tflop_s), verdict);
    page.verbatim(row, 2);
  }
}

void write_peers(Page& page, const std::vector<GpuResult>& gpus) {
  const Strings lines = peer_table(gpus);
  if (lines.empty()) return;
  page.gap();
  page.paragraph(lines[0], 2);
  for (std::size_t i = 1; i < lines.size(); ++i) {
    page.verbatim(lines[i], 2, i == 1 ? Color::bold : Color::plain);
  }
}

Color color_of(Severity severity) {
  if (severity == Severity::error) return Color::red;
  if (severity == Severity::note) return Color::bold;
  return Color::yellow;
}

void write_fixes(Page& page, const Finding& finding, const Report& report) {
  for (const Fix& fix : finding.fixes) {
    page.gap();
    const bool first = &fix == finding.fixes.data();
    if (first && shares_fix_with_next(finding, report)) {
      page.verbatim("  Fix: the one below mends this too.", 0, Color::bold);
      return;
    }
    page.verbatim("  " + fix_heading(fix, first, page.style().live), 0, Color::bold);
    page.paragraph(fix.description, 2);
    for (const std::string& command : fix.commands) page.verbatim(command, 4, Color::green);
    if (fix.lasting) page.paragraph(*fix.lasting, 2);
  }
}

void write_finding(Page& page, const Finding& finding, const Report& report, bool brief_notes) {
  const bool brief = brief_notes && finding.severity == Severity::note;
  const std::size_t details = finding.evidence.size() + finding.fixes.size();
  std::string summary = summary_of(finding);
  if (brief && details > 0) summary += formatted(" (-v shows {})", counted(details, "detail"));
  page.gap();
  page.paragraph(formatted("{}[{}]: ", finding.severity, finding.cause), color_of(finding.severity),
                 summary, 4);
  if (brief) return;
  for (const std::string& line : finding.evidence) page.paragraph("  ", Color::plain, line, 4);
  if (finding.action > Action::none) {
    page.paragraph("  Action: ", Color::bold, action_line(finding), 4);
  }
  write_fixes(page, finding, report);
}

void write_log_summary(Page& page, const LogSummary& log) {
  if (const std::string line = logged_machine_line(log); !line.empty()) page.paragraph(line);
  page.gap();
  const Strings lines = failed_process_lines(log, page.style().verbose);
  for (const std::string& line : lines) {
    page.paragraph(&line == lines.data() ? "" : "  ", Color::plain, line, 4);
  }
  page.gap();
}

void write_body(Page& page, const Report& report) {
  if (!page.style().live) {
    page.paragraph(
        formatted("Report of {}, by cuda-doctor {}", report.created, report.tool.version));
  }
  page.gap();
  if (report.log) write_log_summary(page, *report.log);
  write_checks(page, report);
  if (report.gpus) write_gpus(page, *report.gpus);
  if (report.gpus && page.style().verbose) write_peers(page, *report.gpus);
  // A healthy machine fits on one screen, notes and all.
  const bool brief_notes = report.kind == ReportKind::check && !page.style().verbose;
  for (const Finding& finding : report.findings) write_finding(page, finding, report, brief_notes);
  page.paragraphs(remarks_of(report));
  page.gap();
}

void write_verdict(Page& page, const Report& report) {
  const double seconds = static_cast<double>(report.duration_ms) / 1000;
  const std::string verdict =
      formatted("{}  {}, {:.1f} s.", capability_line(report), tally(report), seconds);
  page.verbatim(trim(verdict), 0, Color::bold);
  if (const std::string basis = basis_line(report); !basis.empty()) page.paragraph(basis);
  if (page.style().quiet || report.findings.empty()) return;
  const auto proven = std::ranges::count_if(report.findings, [](const Finding& finding) {
    return std::ranges::any_of(finding.fixes, &Fix::verified);
  });
  if (proven > 1 && page.style().live) {
    page.verbatim("To apply every proven fix in this shell, see: cuda-doctor env", 0);
  }
  const Finding& first = report.findings.front();
  if (first.severity == Severity::note) {
    page.verbatim("More: cuda-doctor -v", 0);
  } else {
    page.verbatim("More: cuda-doctor explain --cause " + first.cause, 0);
  }
}

void write_manual(Page& page, const ManualPage& manual) {
  page.paragraph(manual.cause + ": ", Color::bold, manual.title, 2);
  page.gap();
  page.paragraph(manual.explanation);
  page.gap();
  page.verbatim("Fix", 0, Color::bold);
  page.paragraph(manual.remedy, 2);
  for (const std::string& command : manual.commands) page.verbatim(command, 4, Color::green);
}

void write_difference(Page& page, const Difference& difference) {
  if (difference.likely_culprit) {
    page.verbatim(difference.what + "  <- likely culprit", 0, Color::red);
  } else {
    page.verbatim(difference.what, 0, Color::bold);
  }
  page.paragraph("  A: ", Color::plain, difference.a.empty() ? "(none)" : difference.a, 5);
  page.paragraph("  B: ", Color::plain, difference.b.empty() ? "(none)" : difference.b, 5);
}

void write_differences(Page& page, const std::vector<Difference>& differences, bool is_whole) {
  if (differences.empty() && !is_whole) {
    return page.verbatim("No verdict: nothing differs in what could be compared.", 0, Color::bold);
  }
  if (differences.empty()) return page.verbatim("Nothing that matters differs.", 0, Color::bold);
  if (!page.style().quiet) {
    for (const Difference& difference : differences) write_difference(page, difference);
  }
  page.gap();
  page.verbatim(counted(differences.size(), "difference") + ".", 0, Color::bold);
}

void write_recommendations(Page& page, const Report& report) {
  for (const std::string& remark : remarks_of(report)) page.paragraph(remark);
  for (const Recommendation& each :
       report.recommendations.value_or(std::vector<Recommendation>{})) {
    page.gap();
    page.paragraph(each.target + ": ", each.possible ? Color::bold : Color::red, each.reason, 2);
    for (const std::string& command : each.commands) page.verbatim(command, 4, Color::green);
  }
}

// It follows the command's own output, so it says who speaks, and says no more than it must.
std::string run_as_text(const Report& report, const CommandResult& command,
                        const TextStyle& style) {
  Page page(style);
  const bool shows_all = style.verbose || !style.live;
  if (shows_all) page.paragraph(command_summary(command));
  if (shows_all) write_checks(page, report);
  if (!report.findings.empty()) {
    std::string what = formatted("failed with exit code {}", command.exit_code);
    if (command.exit_code == 0) what = "succeeded, but did not use the GPU";
    page.gap();
    page.verbatim(formatted("cuda-doctor: the command {}. {}, {:.1f} s.", what, tally(report),
                            static_cast<double>(report.duration_ms) / 1000),
                  0, Color::bold);
    if (style.quiet) return page.text();
    for (const Finding& finding : report.findings) write_finding(page, finding, report, false);
    page.gap();
  }
  for (const std::string& remark : remarks_of(report)) {
    if (report.findings.empty()) {
      page.verbatim("cuda-doctor: " + remark, 0);
    } else {
      page.paragraph("Note: " + remark + (remark.ends_with('.') ? "" : "."));
    }
  }
  if (!report.findings.empty()) {
    page.verbatim("More: cuda-doctor explain --cause " + report.findings.front().cause, 0);
  }
  return page.text();
}

std::string diagnosis_as_text(const Report& report, const TextStyle& style) {
  Page page(style);
  if (!style.quiet) write_body(page, report);
  write_verdict(page, report);
  if (style.quiet || !report.files || report.files->empty()) return page.text();
  return files_as_text(*report.files, style) + "\n" + page.text();
}

}  // namespace

std::string as_text(const Report& report, const TextStyle& style) {
  if (report.fleet) return fleet_as_text(report, *report.fleet, style);
  if (report.command) return run_as_text(report, *report.command, style);
  Page page(style);
  if (report.manual) {
    write_manual(page, *report.manual);
  } else if (report.differences) {
    write_differences(page, *report.differences, report.status != ReportStatus::incomplete);
  } else if (report.recommendations) {
    write_recommendations(page, report);
    return page.text();
  } else if (report.entries) {
    for (const CatalogueEntry& entry : *report.entries) {
      page.verbatim(formatted("{:<28} {}", entry.id, entry.summary), 0);
    }
  } else {
    return diagnosis_as_text(report, style);
  }
  if (!style.quiet) page.paragraphs(remarks_of(report));
  return page.text();
}

}  // namespace doctor::output
