#include "commands/own_inputs.hpp"

#include "commands/saved_report.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::commands {
namespace {

InputError output_is_input(const Options& options) {
  return os::cannot_write(options.output, "it is an input of this command; give -o another name");
}

Strings paths_named_in(const Command& command, const Options& options) {
  Strings paths{"/dev/stdin"};
  for (const Option& option : command.options) {
    if (option.completion != Completion::files) continue;
    if (const auto* many = std::get_if<Strings*>(&option.target)) append(paths, **many);
    const auto* one = std::get_if<std::string*>(&option.target);
    if (one != nullptr && *one != &options.output) paths.push_back(**one);
  }
  return paths;
}

std::optional<ReportKind> kind_of_report_in(const std::string& path) {
  try {
    return load_report(path).kind;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void refuse_output_onto_named_input(const Command& command, const Options& options) {
  // `fleet summarize *.json -o summary.json` names its own last summary.
  if (command.group == "fleet") return;
  const auto output = os::real_files().regular_file(options.output);
  if (!output) return;
  for (const std::string& path : paths_named_in(command, options)) {
    const auto input = os::real_files().regular_file(path);
    if (!input || input->identity != output->identity) continue;
    // A report may be renewed, as a baseline is. Its kind is compared once the new one is made.
    if (options.format != output::Format::json || !kind_of_report_in(options.output)) {
      throw output_is_input(options);
    }
  }
}

void refuse_output_onto_file_read(const Report& report, const Options& options) {
  const bool was_read = os::was_input(options.output);
  if (!was_read && !options.command_wrote_output) return;
  if (kind_of_report_in(options.output) == report.kind) return;
  if (was_read) throw output_is_input(options);
  throw os::cannot_write(options.output, "your command wrote it; give -o another name");
}

std::string state_of_output(const Options& options) {
  if (options.output.empty() || os::names_a_stream(options.output)) return {};
  const auto file = os::real_files().regular_file(options.output);
  if (!file || file->size == 0) return {};
  return formatted("{} {} {}", file->identity.second, file->size, file->changed_at);
}

}  // namespace doctor::commands
