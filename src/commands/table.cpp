#include "commands/command.hpp"
#include "util/lists.hpp"

// In the order of the help. For each NAME, the file NAME.cpp defines NAME_command.
#define DOCTOR_COMMAND_LIST(X) \
  X(check)                     \
  X(env)                       \
  X(run)                       \
  X(advise)                    \
  X(explain)                   \
  X(inspect)                   \
  X(show)                      \
  X(diff)                      \
  X(validate)                  \
  X(fleet)                     \
  X(fleet_run)                 \
  X(fleet_summarize)           \
  X(list)

namespace doctor::commands {

#define DOCTOR_DECLARE_COMMAND(name) Command name##_command(Options& options);
DOCTOR_COMMAND_LIST(DOCTOR_DECLARE_COMMAND)

namespace {

OptionList report_options(const std::vector<output::Format>& formats, Options& options) {
  Choice format{.take = [formats, &options](std::size_t i) { options.format = formats.at(i); }};
  for (const output::Format each : formats) format.names.push_back(name_of(each));
  return {
      {"--format", format, "The report's format"},
      {"--json", &options.json, "Short for --format json"},
      {"-o,--output", &options.output,
       "Write the report to this file, in the format of its extension", "FILE", Completion::files},
      {"--no-redact", &options.no_redact,
       "Keep user name, host name and UUIDs in JSON and Markdown"}};
}

void add_shared_options(Command& command, Options& options) {
  if (!command.formats.empty()) append(command.options, report_options(command.formats, options));
  const auto is_timeout = [](const Option& option) { return option.names == "--timeout"; };
  if (std::ranges::none_of(command.options, is_timeout)) {
    command.options.push_back(
        {"--timeout", &options.timeout_seconds, "Deadline for the whole run (60)", "SECONDS"});
  }
  append(command.options,
         {{"-v,--verbose", &options.verbose, "Show every check and every detail"},
          {"-q,--quiet", &options.quiet, "Show only the verdict"},
          {"--color", choice_of<ColorMode>(&options.color, {"auto", "always", "never"}),
           "When to use colour"}});
  if (command.takes_rules) {
    command.options.push_back({"--rules", &options.rules,
                               "A folder of your site's own causes and fixes", "DIR",
                               Completion::files});
  }
}

}  // namespace

std::vector<Command> all_commands(Options& options) {
#define DOCTOR_MAKE_COMMAND(name) name##_command(options),
  std::vector<Command> commands{DOCTOR_COMMAND_LIST(DOCTOR_MAKE_COMMAND)};
  for (Command& command : commands) {
    if (command.run) add_shared_options(command, options);
  }
  return commands;
}

std::vector<output::Format> usual_formats(const std::vector<output::Format>& more) {
  std::vector formats{output::Format::text, output::Format::json, output::Format::markdown};
  append(formats, more);
  return formats;
}

Option strict_option(Options& options) {
  return {"--strict", &options.strict, "Warnings fail too"};
}

}  // namespace doctor::commands
