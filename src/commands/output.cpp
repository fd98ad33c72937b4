#include "commands/output.hpp"

#include <array>

#include "commands/own_inputs.hpp"
#include "commands/time_limit.hpp"
#include "engine/needed_record.hpp"
#include "knowledge/causes.hpp"
#include "knowledge/credentials.hpp"
#include "model/facts/machine.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "output/redaction.hpp"
#include "output/render.hpp"
#include "output/text.hpp"
#include "probes/probes.hpp"
#include "util/deadline.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::commands {
namespace {

Clock::time_point started = Clock::now();

// Redaction must know whose names to hide, also where the command did not look at this machine.
Report with_identity(Report report) {
  Facts& facts = report.record.facts;
  if (facts.find<Session>() == nullptr) {
    const probes::Context context{os::real_files(), os::Environment::of_this_process(),
                                  Deadline(Milliseconds(0))};
    Session session = probes::session(context).value_or({});
    session.variables.clear();
    facts.set(session);
  }
  if (report.host.empty()) report.host = os::system_info().host_name;
  return report;
}

bool wants_redaction(const Report& report, const Options& options) {
  constexpr std::array by_default{ReportKind::check, ReportKind::explain, ReportKind::inspect,
                                  ReportKind::run, ReportKind::advise};
  if (options.no_redact || format_of(options) == output::Format::text) return false;
  return options.redact || has(by_default, report.kind);
}

Report part_to_share(Report report, const Options& options) {
  append(report.private_text.secrets,
         knowledge::credentials_given(os::Environment::of_this_process().variables));
  if (wants_redaction(report, options)) {
    report = with_identity(std::move(report));
    report.private_text = output::private_text_in(report);
  }
  // Only these formats hold the facts.
  const output::Format format = format_of(options);
  if (format != output::Format::json && format != output::Format::markdown) return report;
  // The report is due within a second after the deadline.
  const Milliseconds left = options.timeout() - Milliseconds(ms_since(started));
  report.record =
      engine::needed_part_of(report.record, Deadline(std::max(left, Milliseconds(400))));
  return report;
}

bool wants_color(const Options& options) {
  if (options.color != ColorMode::automatic) return options.color == ColorMode::always;
  return os::takes_escape_codes(options.wraps_command ? os::Stream::errors : os::Stream::output) &&
         os::Environment::of_this_process().value("NO_COLOR").empty();
}

output::TextStyle terminal_style(const Options& options, bool live) {
  return {.color = wants_color(options),
          .unicode = os::output_takes_unicode(),
          .verbose = options.verbose,
          .quiet = options.quiet,
          .brief = options.quiet,
          .live = live};
}

// Standard output belongs to a command that the doctor stands in front of.
void write_to_user(std::string_view text, const Options& options) {
  if (options.wraps_command) return os::write_errors(text);
  os::write_output(text);
}

// The work may have taken hours, so a report that can't be saved is printed.
void save(const std::string& rendered, const Report& report, const Options& options) {
  try {
    hold_unsaved_report(rendered);
    refuse_output_onto_file_read(report, options);
    os::replace_file(options.output, rendered);
    hold_unsaved_report({});
  } catch (const InputError&) {
    hold_unsaved_report({});
    print_unsaved_report(rendered, options);
    throw;
  }
}

}  // namespace

output::Format format_of(const Options& options) {
  return options.format.value_or(output::Format::text);
}

bool writes_to_file(const Options& options) {
  return !is_one_of(options.output, {"", "-"}) && !os::is_standard_output(options.output);
}

void restart_clock() { started = Clock::now(); }

void stamp(Report& report) {
  report.created = os::utc_now();
  report.duration_ms = ms_since(started);
}

void deliver(const Report& whole, const Options& options, bool live) {
  const Report report = live ? part_to_share(whole, options) : whole;
  const Report safe = output::without_secrets(report);
  const Report shown = live && wants_redaction(report, options) ? output::redacted(report) : safe;
  output::TextStyle style = terminal_style(options, live);
  if (writes_to_file(options)) {
    style.color = false;
    style.quiet = false;
    style.brief = false;
    style.verbose |= options.wraps_command;
  }
  deliver_rendered(output::render(shown, format_of(options), style), safe, options, live);
}

Report deliver_new(Report report, const Options& options) {
  knowledge::put_site_fixes_first(report.findings);
  stamp(report);
  deliver(report, options);
  return report;
}

void deliver_rendered(const std::string& rendered, const Report& report, const Options& options,
                      bool live) {
  if (options.output.empty()) return write_to_user(rendered, options);
  if (!writes_to_file(options)) return os::write_output(rendered);
  save(rendered, report, options);
  write_to_user(output::as_text(report, terminal_style(options, live)), options);
}

void print_unsaved_report(const std::string& rendered, const Options& options) {
  try {
    write_to_user(rendered, options);
    complain(formatted("the report went to standard {} instead of {}",
                       options.wraps_command ? "error" : "output", options.output));
  } catch (const InputError& error) {
    complain(error.what());
  }
}

bool shows_progress(const Options& options) {
  return !options.quiet && os::takes_escape_codes(os::Stream::errors);
}

void show_progress(const Options& options, std::string_view text) {
  if (!shows_progress(options)) return;
  os::write_errors(formatted("\r\x1b[K{}\r", text));
}

void complain(std::string_view message) {
  for (const auto line : lines_of(message)) {
    os::write_errors(formatted("cuda-doctor: {}\n", printable_text(line)));
  }
}

}  // namespace doctor::commands
