#include "cli/output.hpp"

#include "base/deadline.hpp"
#include "codec/redaction.hpp"
#include "codec/report_json.hpp"
#include "host/environment.hpp"
#include "host/streams.hpp"
#include "host/system.hpp"
#include "probes/probes.hpp"
#include "report/markdown.hpp"
#include "report/monitoring.hpp"
#include "report/text.hpp"

namespace doctor::cli {
namespace {

const Clock::time_point started = Clock::now();

// Redaction must know whose names to hide, also where the command itself did not look at this machine.
Report with_identity(Report report) {
  Facts& facts = report.record.facts;
  const probes::Context context{host::real_files(), host::Environment::of_this_process(), Deadline(Milliseconds(0))};
  if (facts.find<Session>() == nullptr) {
    const Session session = probes::session(context).value_or({});
    facts.set(Session{.user = session.user, .home = session.home, .shell = session.shell});
  }
  if (report.host.empty()) report.host = host::system_info().host_name;
  return report;
}

std::string render(const Report& report, const Options& options, const report::TextStyle& style) {
  const std::string format = format_of(options);
  if (format == "text") return report::as_text(report, style);
  const bool redact = style.live && options.redact.value_or(is_one_of(report.kind, {"check", "explain", "inspect"}));
  const Report shown = redact ? codec::redacted(with_identity(report)) : report;
  if (format == "nagios") return report::as_nagios(shown);
  if (format == "npd") return report::as_npd(shown);
  if (format == "prometheus") return report::as_prometheus(shown);
  if (format == "junit") return report::as_junit(shown);
  if (format == "json") return codec::report_to_json(shown);
  return report::as_markdown(shown, codec::report_to_document(shown).dump(false));
}

}  // namespace

report::TextStyle terminal_style(const Options& options) {
  const bool fancy_terminal =
      host::takes_escape_codes(host::Stream::output) && host::Environment::of_this_process().value("NO_COLOR").empty();
  return {.color = options.color == "always" || (options.color == "auto" && fancy_terminal),
          .unicode = host::output_takes_unicode(),
          .verbose = options.verbose,
          .quiet = options.quiet};
}

std::string format_of(const Options& options) {
  if (!options.format.empty()) return options.format;
  std::string extension = lowercase(options.output.substr(options.output.rfind('.') + 1));
  if (!contains(options.output, ".")) return "text";
  if (options.command == Command::validate && is_one_of(extension, {"prom", "xml"}))
    return extension == "xml" ? "junit" : "prometheus";
  const bool fleet = options.command == Command::run || options.command == Command::summarize;
  if (extension == "json" || (fleet && is_one_of(extension, {"html", "csv"}))) return extension;
  return is_one_of(extension, {"md", "markdown"}) ? "markdown" : "text";
}

bool writes_to_file(const Options& options) {
  return !is_one_of(options.output, {"", "-"}) && !host::is_standard_output(options.output);
}

void deliver_rendered(const std::string& rendered, const Report& report, const Options& options) {
  if (!writes_to_file(options)) return host::write_output(rendered);
  host::replace_file(options.output, rendered);
  host::write_output(report::as_text(report, terminal_style(options)));
}

bool wants_progress(const Options& options) { return !options.quiet && host::takes_escape_codes(host::Stream::errors); }

void stamp(Report& report) {
  report.created = host::utc_now();
  report.duration_ms = ms_since(started);
}

void deliver(const Report& whole, const Options& options, bool live) {
  const Report report = codec::without_secrets(whole);
  report::TextStyle style = terminal_style(options);
  style.live = live;
  if (!writes_to_file(options)) return host::write_output(render(report, options, style));
  report::TextStyle for_file = style;
  for_file.color = false;
  for_file.quiet = false;
  host::replace_file(options.output, render(report, options, for_file));
  host::write_output(report::as_text(report, style));
}

}  // namespace doctor::cli
