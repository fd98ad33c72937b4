#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "model/facts/request.hpp"
#include "output/format.hpp"
#include "util/deadline.hpp"
#include "util/text.hpp"

namespace doctor::commands {

enum class ColorMode { automatic, always, never };

/// The options that several commands have. One that only one command has is in that one's file.
struct Options {
  Request request;
  std::optional<double> timeout_seconds;
  bool strict = false;
  std::string rules;
  std::optional<Level> level;
  std::string duration;
  /// The command that the doctor stands in front of. Its words never go through the parser.
  Strings wrapped;
  bool wraps_command = false;
  bool command_wrote_output = false;  ///< It made or changed the file of -o.

  /// After parsing, also what --json or the extension of -o says.
  std::optional<output::Format> format;
  bool json = false;
  std::string output;
  ColorMode color = ColorMode::automatic;
  bool verbose = false;
  bool quiet = false;
  bool redact = false;
  bool no_redact = false;

  Milliseconds timeout() const {
    const std::chrono::duration<double> seconds(timeout_seconds.value_or(60));
    return std::chrono::ceil<Milliseconds>(seconds);
  }
};

struct Command;

/// Returns the command that the words name, and fills `options`, to which the commands must refer.
/// Null where --help or --version was asked for and has been printed. Throws InputError, and then
/// `options.format` still says which format was asked for.
const Command* parse_command_line(const Strings& words, const std::vector<Command>& commands,
                                  Options& options);

}  // namespace doctor::commands
