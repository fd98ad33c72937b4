#include "output/monitoring.hpp"

#include <map>

#include "output/markup.hpp"
#include "util/lists.hpp"

namespace doctor::output {
namespace {

std::string headline(const Report& report) {
  if (!report.findings.empty() && report.findings.front().severity != Severity::note) {
    return printable_text(report.findings.front().cause + ": " + report.findings.front().summary);
  }
  const auto* unsure = first_where(
      report.checks, [](const CheckResult& check) { return check.status == CheckStatus::error; });
  return unsure != nullptr
             ? printable_text(unsure->summary)
             : counted(report.gpus.value_or(std::vector<GpuResult>{}).size(), "GPU") + " healthy";
}

template <class Visit>
void each_measurement(const Report& report, Visit visit) {
  for (const GpuResult& gpu : report.gpus.value_or(std::vector<GpuResult>{})) {
    for_each_field(gpu.measurements, [&](std::string_view name, const auto& value) {
      if (value) visit(gpu, name, static_cast<double>(*value));
    });
  }
}

std::string label(std::string_view text) {
  return replace_all(replace_all(printable_text(text), "\\", "\\\\"), "\"", "\\\"");
}

std::string gpu_labels(const GpuResult& gpu) {
  return formatted(R"(gpu="{}",uuid="{}",pci="{}",model="{}")", gpu.index, label(gpu.uuid),
                   label(gpu.pci), label(gpu.name));
}

}  // namespace

int nagios_exit_code(ReportStatus status, bool strict) {
  return strict && status == ReportStatus::warnings ? 2 : static_cast<int>(status);
}

std::string as_nagios(const Report& report) {
  constexpr std::string_view words[] = {"OK", "WARNING", "CRITICAL", "UNKNOWN"};
  std::string line = formatted(
      "CUDA {} - {} | time={:.3f}s", words[static_cast<std::size_t>(report.status)],
      replace_all(headline(report), "|", "/"), static_cast<double>(report.duration_ms) / 1000);
  each_measurement(report, [&](const GpuResult& gpu, std::string_view name, double value) {
    line += formatted(" gpu{}_{}={:.1f}", gpu.index, name, value);
  });
  return line + "\n";
}

std::string as_npd(const Report& report) {
  // With its line break, the most that the detector keeps by default.
  constexpr std::size_t longest = 79;
  std::string line = headline(report).substr(0, longest);
  while (valid_utf8(line) != line) line.pop_back();
  return line + "\n";
}

// Base units, gauges, and no timestamps, which the textfile collector refuses.
std::string as_prometheus(const Report& report) {
  std::map<std::string, std::string> families;
  const auto add = [&](const std::string& name, std::string_view help, const std::string& labels,
                       double value) {
    std::string& family = families[name];
    if (family.empty())
      family = formatted("# HELP cuda_doctor_{0} {1}\n# TYPE cuda_doctor_{0} gauge\n", name, help);
    family +=
        formatted("cuda_doctor_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
  };
  add("duration_seconds", "How long the validation took.", "",
      static_cast<double>(report.duration_ms) / 1000);
  add("gpus", "How many GPUs the node has.", "",
      static_cast<double>(report.gpus.value_or(std::vector<GpuResult>{}).size()));
  for (const ReportStatus status : {ReportStatus::healthy, ReportStatus::warnings,
                                    ReportStatus::broken, ReportStatus::incomplete}) {
    add("status", "1 for the verdict on the node.", formatted(R"(status="{}")", status),
        report.status == status ? 1 : 0);
    for (const GpuResult& gpu : report.gpus.value_or(std::vector<GpuResult>{})) {
      add("gpu_status", "1 for the verdict on the GPU.",
          formatted(R"({},status="{}")", gpu_labels(gpu), status), gpu.status == status ? 1 : 0);
    }
  }
  for (const CheckResult& check : report.checks)
    add("check_status", "1 for the status of the check.",
        formatted(R"(check="{}",status="{}")", label(check.id), check.status), 1);
  std::map<std::string, int> findings;
  for (const Finding& finding : report.findings)
    ++findings[formatted(R"(cause="{}",severity="{}")", label(finding.cause), finding.severity)];
  for (const auto& [labels, count] : findings)
    add("findings", "How many findings have this cause and severity.", labels, count);
  each_measurement(report, [&](const GpuResult& gpu, std::string_view name, double value) {
    const double scale = name.ends_with("_gb_s") ? 1e9 : (name.ends_with("_tflop_s") ? 1e12 : 1);
    add(replace_all(replace_all(name, "_gb_s", "_bytes_per_second"), "_tflop_s",
                    "_operations_per_second"),
        "As measured by the last validation.", gpu_labels(gpu), value * scale);
  });
  std::string text;
  for (const auto& [name, family] : families) text += family;
  return text;
}

std::string as_junit(const Report& report) {
  const auto count = [&](CheckStatus status) {
    return std::ranges::count(report.checks, status, &CheckResult::status);
  };
  std::string xml = formatted(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"cuda-doctor\" "
      "hostname=\"{}\" "
      "timestamp=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" "
      "time=\"{:.3f}\">\n",
      markup_text(report.host), markup_text(report.created), report.checks.size(),
      count(CheckStatus::fail), count(CheckStatus::error), count(CheckStatus::skip),
      static_cast<double>(report.duration_ms) / 1000);
  for (const CheckResult& check : report.checks) {
    std::string details;
    for (const Finding& finding : report.findings) {
      if (has(finding.checks, check.id))
        details += markup_text(formatted("{}: {}; {}", finding.cause, finding.summary,
                                         join(finding.evidence, "; "))) +
                   "\n";
    }
    const std::string_view element =
        check.status == CheckStatus::fail
            ? "failure"
            : (check.status == CheckStatus::error
                   ? "error"
                   : (check.status == CheckStatus::skip ? "skipped" : ""));
    xml += formatted(R"(  <testcase classname="{}" name="{}">)", markup_text(before(check.id, ".")),
                     markup_text(check.id));
    xml += element.empty()
               ? formatted("<system-out>{}\n{}</system-out>", markup_text(check.summary), details)
               : formatted(R"(<{0} message="{1}">{2}</{0}>)", element, markup_text(check.summary),
                           details);
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n</testsuites>\n";
}

}  // namespace doctor::output
