// The only file that includes CLI11, which is slow to compile.
#include "commands/options.hpp"

#include <CLI/CLI.hpp>
#include <map>
#include <sstream>

#include "commands/command.hpp"
#include "os/streams.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::commands {
namespace {

using output::Format;

InputError usage_error(std::string_view what) {
  return InputError(formatted("{}\n'cuda-doctor --help' shows the usage", what));
}

/// Adds one option to the parser, by the type of its target.
struct OptionAdder {
  CLI::App& app;
  const std::string& names;

  CLI::Option* operator()(bool* into) const { return app.add_flag(names, *into); }
  CLI::Option* operator()(std::string* into) const { return app.add_option(names, *into); }
  CLI::Option* operator()(Strings* into) const {
    CLI::Option* added = app.add_option(names, *into);
    return added->allow_extra_args(added->get_positional());
  }
  CLI::Option* operator()(Keywords* into) const {
    return add_list([into](const Strings& words) { into->assign(words.begin(), words.end()); });
  }
  CLI::Option* operator()(std::optional<double>* into) const {
    return app.add_option_function<double>(names, [into](double number) { *into = number; });
  }
  CLI::Option* operator()(const Count& count) const {
    return app.add_option(names, *count.into)->check(CLI::Range(1, count.most));
  }
  CLI::Option* operator()(const Choice& choice) const {
    const auto take = [&choice](const std::string& word) {
      const auto place = std::ranges::find(choice.names, word) - choice.names.begin();
      choice.take(static_cast<std::size_t>(place));
    };
    const CLI::IsMember is_member(choice.names);
    if (!choice.is_list) return app.add_option_function<std::string>(names, take)->check(is_member);
    const auto take_all = [take](const Strings& words) { std::ranges::for_each(words, take); };
    return add_list(take_all)->check(is_member);
  }

  CLI::Option* add_list(const std::function<void(const Strings&)>& take) const {
    return app.add_option_function<Strings>(names, take)->delimiter(',')->allow_extra_args(false);
  }
};

void add_options(CLI::App& app, const Command& command) {
  for (const Option& option : command.options) {
    CLI::Option* added = std::visit(OptionAdder{app, option.names}, option.target);
    added->description(option.help)->required(option.is_required);
    if (!option.value.empty()) added->type_name(option.value);
    if (option.help.empty()) added->group("");
  }
}

void refuse_leftovers(const CLI::App& root, const CLI::App& chosen) {
  Strings leftovers = root.remaining(true);
  std::erase(leftovers, "--");
  if (leftovers.empty()) return;
  Strings known;
  for (const CLI::App* command : root.get_subcommands([](const CLI::App*) { return true; })) {
    known.push_back(command->get_name());
  }
  for (const CLI::Option* option : chosen.get_options()) {
    if (option->nonpositional()) known.push_back(option->get_name());
  }
  const std::string& word = leftovers.front();
  std::string_view kind = "argument";
  if (&chosen == &root) kind = "command";
  if (word.starts_with('-')) kind = "option";
  throw usage_error(formatted("unknown {} '{}'{}", kind, word, suggestion(word, known)));
}

const Command* parse_words(const Strings& words, const std::vector<Command>& commands) {
  CLI::App root("Tells you why CUDA does not work on this machine, and how to fix it.",
                "cuda-doctor");
  root.set_version_flag("--version", "cuda-doctor " DOCTOR_VERSION);
  root.require_subcommand(0, 1);
  root.allow_extras();
  root.footer(
      "Exit codes: 0 all that is needed works; 1 something does not; 2 wrong usage or\n"
      "unreadable input; 3 no verdict could be reached. run exits as its command does.");
  add_options(root, commands.front());
  std::map<const CLI::App*, const Command*> command_of{{&root, &commands.front()}};
  for (const Command& command : commands) {
    CLI::App* parent = command.group.empty() ? &root : root.get_subcommand(command.group);
    CLI::App* app = parent->add_subcommand(command.name, command.description);
    if (!command.run) app->require_subcommand(1);
    // Setting up the options of every command would take longer than some commands do.
    app->preparse_callback([app, &command](std::size_t) { add_options(*app, command); });
    command_of[app] = &command;
  }

  try {
    Strings reversed(words.rbegin(), words.rend());
    root.parse(reversed);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    root.exit(request, text, text);
    os::write_output(text.str());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw usage_error(error.what());
  }
  const CLI::App* chosen = &root;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  refuse_leftovers(root, *chosen);
  return command_of.at(chosen);
}

// For a command line that is wrong. This parser knows only --format, so that no other mistake can
// hide it: in "--level --format nagios", the real one takes "--format" as the level.
std::optional<Format> format_asked_for(const Strings& words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  Strings names;
  app.add_option("--format", names)->allow_extra_args(false);
  Strings reversed{"end"};  // A value for a --format that lacks one.
  reversed.insert(reversed.end(), words.rbegin(), words.rend());
  app.parse(reversed);
  if (names.empty()) return std::nullopt;
  return enum_named<Format>(names.front());
}

// Like `env`, it takes options up to "--", or up to the first word that is none.
Strings take_wrapped_command(const Strings& words, const std::vector<Command>& commands,
                             Options& options) {
  const Command* wrapper = first_where(commands, [](const Command& command) {
    return command.exit_rule == output::ExitRule::of_command;
  });
  const auto takes_value = [&](const std::string& word) {
    return std::ranges::any_of(wrapper->options, [&](const Option& option) {
      return has(split(option.names, ','), word) && !std::holds_alternative<bool*>(option.target);
    });
  };
  auto word = words.begin();
  const auto skip_options = [&] {
    for (; word != words.end() && word->starts_with('-') && *word != "--"; ++word) {
      if (takes_value(*word) && word + 1 != words.end()) ++word;
    }
  };
  skip_options();
  if (word == words.end() || *word != wrapper->name) return words;
  options.wraps_command = true;
  ++word;
  skip_options();
  Strings own(words.begin(), word);
  if (word != words.end() && *word == "--") ++word;
  options.wrapped.assign(word, words.end());
  return own;
}

void settle_format(const Command& command, Options& options) {
  if (options.json) {
    const Format named = options.format.value_or(Format::json);
    if (named != Format::json) throw InputError(formatted("--json contradicts --format {}", named));
    options.format = Format::json;
  }
  const Format by_extension = output::format_of_file(options.output);
  if (!options.format && has(command.formats, by_extension)) options.format = by_extension;
}

}  // namespace

const Command* parse_command_line(const Strings& words, const std::vector<Command>& commands,
                                  Options& options) {
  const Command* command = nullptr;
  const Strings own_words = take_wrapped_command(words, commands, options);
  try {
    command = parse_words(own_words, commands);
  } catch (const InputError&) {
    options.format = format_asked_for(own_words);
    throw;
  }
  if (command == nullptr) return nullptr;
  const double timeout = options.timeout_seconds.value_or(1);
  if (!(timeout > 0 && timeout <= 1e6)) {
    throw InputError("--timeout takes a number of seconds above 0");
  }
  settle_format(*command, options);
  return command;
}

}  // namespace doctor::commands
