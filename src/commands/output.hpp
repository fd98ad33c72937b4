#pragma once

#include <string>
#include <string_view>

#include "commands/options.hpp"
#include "model/report.hpp"
#include "output/format.hpp"

namespace doctor::commands {

output::Format format_of(const Options& options);
/// False where the report goes to standard output, under any name.
bool writes_to_file(const Options& options);

/// What came before does not count as the doctor's time.
void restart_clock();
/// Sets the time of the report's making, and how long the command has taken.
void stamp(Report& report);
/// Writes the report where and how the options say. `live` is false for a saved one.
void deliver(const Report& whole, const Options& options, bool live = true);
/// For a report that was judged just now: adds the site's fixes, stamps it and delivers it.
Report deliver_new(Report report, const Options& options);
/// For a format that needs more than the report holds.
void deliver_rendered(const std::string& rendered, const Report& report, const Options& options,
                      bool live = true);
/// For one that -o could not take.
void print_unsaved_report(const std::string& rendered, const Options& options);

bool shows_progress(const Options& options);
/// Replaces the line of progress, on a terminal only. An empty text clears it.
void show_progress(const Options& options, std::string_view text);
/// Writes the message to standard error.
void complain(std::string_view message);

}  // namespace doctor::commands
