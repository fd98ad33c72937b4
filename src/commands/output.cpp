#include "commands/output.hpp"

#include "os/environment.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "output/markdown.hpp"
#include "output/monitoring.hpp"
#include "output/redaction.hpp"
#include "output/report_json.hpp"
#include "output/text.hpp"
#include "probes/probes.hpp"
#include "util/deadline.hpp"
#include "util/lists.hpp"

#include <array>

namespace doctor::commands {
namespace {

const Clock::time_point started = Clock::now();

// Redaction must know whose names to hide, also where the command itself did not look at this
// machine.
Report with_identity(Report report) {
  Facts& facts = report.record.facts;
  const probes::Context context{os::real_files(), os::Environment::of_this_process(),
                                Deadline(Milliseconds(0))};
  if (facts.find<Session>() == nullptr) {
    const Session session = probes::session(context).value_or({});
    facts.set(Session{.user = session.user, .home = session.home, .shell = session.shell});
  }
  if (report.host.empty()) report.host = os::system_info().host_name;
  return report;
}

std::string render(const Report& report, const Options& options, const output::TextStyle& style) {
  const std::string format = format_of(options);
  if (format == "text") return output::as_text(report, style);
  const bool redact =
      style.live &&
      options.redact.value_or(has(
          std::array{ReportKind::check, ReportKind::explain, ReportKind::inspect}, report.kind));
  const Report shown = redact ? output::redacted(with_identity(report)) : report;
  if (format == "nagios") return output::as_nagios(shown);
  if (format == "npd") return output::as_npd(shown);
  if (format == "prometheus") return output::as_prometheus(shown);
  if (format == "junit") return output::as_junit(shown);
  if (format == "json") return output::report_to_json(shown);
  return output::as_markdown(shown, output::report_to_json_line(shown));
}

}  // namespace

output::TextStyle terminal_style(const Options& options) {
  const bool fancy_terminal = os::takes_escape_codes(os::Stream::output) &&
                              os::Environment::of_this_process().value("NO_COLOR").empty();
  return {.color = options.color == "always" || (options.color == "auto" && fancy_terminal),
          .unicode = os::output_takes_unicode(),
          .verbose = options.verbose,
          .quiet = options.quiet};
}

std::string format_of(const Options& options) {
  if (!options.format.empty()) return options.format;
  std::string extension = lowercase(options.output.substr(options.output.rfind('.') + 1));
  if (!contains(options.output, ".")) return "text";
  if (options.command == Command::validate && is_one_of(extension, {"prom", "xml"}))
    return extension == "xml" ? "junit" : "prometheus";
  const bool fleet = options.command == Command::fleet_run || options.command == Command::summarize;
  if (extension == "json" || (fleet && is_one_of(extension, {"html", "csv"}))) return extension;
  return is_one_of(extension, {"md", "markdown"}) ? "markdown" : "text";
}

bool writes_to_file(const Options& options) {
  return !is_one_of(options.output, {"", "-"}) && !os::is_standard_output(options.output);
}

void deliver_rendered(const std::string& rendered, const Report& report, const Options& options) {
  if (!writes_to_file(options)) return os::write_output(rendered);
  os::replace_file(options.output, rendered);
  os::write_output(output::as_text(report, terminal_style(options)));
}

bool wants_progress(const Options& options) {
  return !options.quiet && os::takes_escape_codes(os::Stream::errors);
}

void stamp(Report& report) {
  report.created = os::utc_now();
  report.duration_ms = ms_since(started);
}

void deliver(const Report& whole, const Options& options, bool live) {
  const Report report = output::without_secrets(whole);
  output::TextStyle style = terminal_style(options);
  style.live = live;
  if (!writes_to_file(options)) return os::write_output(render(report, options, style));
  output::TextStyle for_file = style;
  for_file.color = false;
  for_file.quiet = false;
  os::replace_file(options.output, render(report, options, for_file));
  os::write_output(output::as_text(report, style));
}

}  // namespace doctor::commands
