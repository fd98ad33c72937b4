#include "output/text.hpp"

#include "output/fleet.hpp"
#include "output/topics.hpp"
#include "util/lists.hpp"

namespace doctor::output {
namespace {

void write_checks(Page& page, const Report& report) {
  if (!page.style().verbose && !report.gpus) {
    for (const Topic& topic : topics_of(report))
      page.status_line(topic.status, topic.name, 10, topic.summary);
    return;
  }
  for (const CheckResult& check : report.checks)
    page.status_line(check.status, check.id, 27, check.summary);
}

void write_gpus(Page& page, const std::vector<GpuResult>& gpus) {
  // On a node with one GPU, the checks' own lines have said it all.
  if (gpus.size() < 2) return;
  const auto cell = [](std::optional<double> value) {
    return value ? formatted("{:.0f}", *value) : "-";
  };
  page.gap();
  page.verbatim("GPU  PCI address   copy GB/s  to GPU  to host  TFLOP/s  verdict", 2, Color::bold);
  for (const GpuResult& gpu : gpus) {
    const Measurements& m = gpu.measurements;
    page.verbatim(
        formatted("{:<4} {:<13} {:>9} {:>7} {:>8} {:>8}  {}", gpu.index, gpu.pci,
                  cell(m.memory_copy_gb_s), cell(m.host_to_device_gb_s),
                  cell(m.device_to_host_gb_s), cell(m.tensor_tflop_s),
                  gpu.status == ReportStatus::incomplete ? "not tested" : name_of(gpu.status)),
        2);
  }
}

void write_finding(Page& page, const Finding& finding, bool brief_notes) {
  const Color color = finding.severity == Severity::error
                          ? Color::red
                          : (finding.severity == Severity::warning ? Color::yellow : Color::bold);
  const std::string doubt =
      finding.confidence == Confidence::confirmed ? "" : formatted(" ({})", finding.confidence);
  page.paragraph(formatted("{}[{}]: ", finding.severity, finding.cause), color,
                 finding.summary + doubt, 4);
  if (finding.severity == Severity::note && brief_notes) return;
  for (const std::string& line : finding.evidence) page.paragraph("  ", Color::plain, line, 4);
  for (const Fix& fix : finding.fixes) {
    page.gap();
    page.paragraph("  " + fix_heading(fix, &fix == finding.fixes.data(), page.style().live),
                   Color::bold, "", 2);
    page.paragraph(fix.description, 2);
    for (const std::string& command : fix.commands) page.verbatim(command, 4, Color::green);
  }
}

void write_verdict(Page& page, const Report& report) {
  const std::string answers = capability_line(report);
  page.verbatim(formatted("{}{}{}, {:.1f} s.", answers, answers.empty() ? "" : "  ", tally(report),
                          static_cast<double>(report.duration_ms) / 1000),
                0, Color::bold);
  if (page.style().quiet || report.findings.empty()) return;
  const auto proven = std::ranges::count_if(report.findings, [](const Finding& finding) {
    return std::ranges::any_of(finding.fixes, &Fix::verified);
  });
  if (proven > 1 && page.style().live)
    page.verbatim("To apply every proven fix in this shell, see: cuda-doctor env", 0);
  const Finding& first = report.findings.front();
  page.verbatim(first.severity == Severity::note
                    ? "More: cuda-doctor -v"
                    : "More: cuda-doctor explain --cause " + first.cause,
                0);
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

}  // namespace

std::string as_text(const Report& report, const TextStyle& style) {
  Page page(style);
  if (report.manual) {
    write_manual(page, *report.manual);
    return page.text();
  }
  if (report.fleet) return fleet_as_text(report, *report.fleet, style);
  if (report.differences) return differences_as_text(*report.differences, style);
  if (report.entries) {
    for (const CatalogueEntry& entry : *report.entries)
      page.verbatim(formatted("{:<28} {}", entry.id, entry.summary), 0);
    return page.text();
  }
  if (!style.quiet) {
    if (!style.live)
      page.paragraph(
          formatted("Report of {}, by cuda-doctor {}", report.created, report.tool.version));
    page.gap();
    write_checks(page, report);
    if (report.gpus) write_gpus(page, *report.gpus);
    for (const Finding& finding : report.findings) {
      page.gap();
      // A healthy machine fits on one screen, notes and all.
      write_finding(page, finding, report.kind == ReportKind::check && !style.verbose);
    }
    page.gap();
    for (const std::string& remark : report.remarks.value_or(Strings{})) page.paragraph(remark);
    page.gap();
  }
  write_verdict(page, report);
  return (report.files && !report.files->empty() && !style.quiet
              ? files_as_text(*report.files, style) + "\n"
              : "") +
         page.text();
}

}  // namespace doctor::output
