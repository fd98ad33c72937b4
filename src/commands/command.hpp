#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "commands/options.hpp"
#include "model/report.hpp"
#include "output/exit_code.hpp"
#include "util/reflect.hpp"
#include "util/text_kinds.hpp"

/// A command describes itself as data. The parser, --help, the manual and the completions read it.
namespace doctor::commands {

/// A whole number from 1 to `most`.
struct Count {
  int* into;
  int most;
};

/// A word from a closed set. `take` gets its place among the names.
struct Choice {
  Strings names;
  std::function<void(std::size_t)> take;
  bool is_list = false;
};

template <class Enum, class Into>
Choice choice_of(Into* into, Strings names = all_names_of<Enum>()) {
  return {std::move(names), [into](std::size_t place) { *into = static_cast<Enum>(place); }};
}

/// Where an option's value goes. A bool is a flag, Strings may be given many times, and Keywords
/// may also be separated by commas.
using Target =
    std::variant<bool*, std::string*, Strings*, Keywords*, std::optional<double>*, Count, Choice>;

/// What a shell offers as the value.
enum class Completion { none, files, checks, causes };

struct Option {
  std::string names;  ///< "-o,--output". Without a dash, it is an argument.
  Target target;
  std::string help;   ///< Empty for a hidden option.
  std::string value;  ///< What the help calls the value: "FILE".
  Completion completion = Completion::none;
  bool is_required = false;
};
using OptionList = std::vector<Option>;

inline Option required(Option option) {
  option.is_required = true;
  return option;
}

struct Command {
  std::string group;  ///< "fleet" for `fleet run`.
  std::string name;
  std::string description;
  OptionList options;
  /// With any format come --format, --json and -o.
  std::vector<output::Format> formats;
  bool takes_rules = true;
  bool times_each_node = false;  ///< --timeout is then not for the whole run.
  output::ExitRule exit_rule = output::ExitRule::by_status;
  /// Does the work, writes the output, and returns the report. Throws InputError. A group has none.
  std::function<Report()> run;
};

/// The table of commands. The first is the default. They refer to `options`, which parsing fills.
std::vector<Command> all_commands(Options& options);

/// Text, JSON, Markdown and these.
std::vector<output::Format> usual_formats(const std::vector<output::Format>& more = {});
Option strict_option(Options& options);

}  // namespace doctor::commands
