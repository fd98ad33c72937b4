#pragma once

#include "commands/options.hpp"
#include "model/report.hpp"
#include "output/page.hpp"

namespace doctor::commands {

output::TextStyle terminal_style(const Options& options);
bool wants_progress(const Options& options);
/// Sets the time of the report's making, and how long the command has taken.
void stamp(Report& report);
/// --format, or what the extension of -o says among this command's formats.
std::string format_of(const Options& options);
/// For a format that needs more than the report holds.
void deliver_rendered(const std::string& rendered, const Report& report, const Options& options);
/// Writes the report where and how the options say.
void deliver(const Report& whole, const Options& options, bool live = true);
/// False where the report goes to standard output, under any name.
bool writes_to_file(const Options& options);

}  // namespace doctor::commands
