#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/facts/request.hpp"
#include "util/deadline.hpp"
#include "util/reflect.hpp"
#include "util/text.hpp"

namespace doctor::commands {

BOOST_DEFINE_ENUM_CLASS(Command, check, env, explain, inspect, show, diff, validate, fleet_run,
                        summarize, list)

struct FleetOptions {
  std::string via;
  std::string nodes;
  std::string partition;
  std::string reservation;
  std::string remote;
  std::string folder = "cuda-doctor-reports";
  Strings engine_options;
  int fanout = 64;
  bool broadcast = false;
  bool resume = false;
};

/// The command line, parsed. Each command reads the part that is its own.
struct Options {
  Command command = Command::check;
  Strings arguments;  ///< Those without an option's name.

  Request request;
  double timeout_seconds = 60;
  bool strict = false;
  std::string rules;

  std::string format;
  std::string output;
  std::string color = "auto";
  bool verbose = false;
  bool quiet = false;
  std::optional<bool> redact;

  std::string shell;
  std::string cause;
  bool offline = false;
  bool rejudge = false;
  Strings architectures;

  std::string level;
  std::string duration;
  std::string config;
  std::string baseline;
  int expect_gpus = 0;
  bool timeout_given = false;
  bool remove_own_file = false;
  FleetOptions fleet;

  Milliseconds timeout() const {
    return std::chrono::ceil<Milliseconds>(std::chrono::duration<double>(timeout_seconds));
  }
};

struct OptionUsage {
  Strings names;      ///< "-o", "--output". None for an argument without an option's name.
  std::string value;  ///< "FILE"; empty for a flag.
  Strings choices;
  std::string description;
};

struct CommandUsage {
  std::string name;  ///< "fleet run"
  std::string description;
  std::vector<OptionUsage> options;
};

/// What the parser takes, for the manual and the completions.
std::vector<CommandUsage> command_usages();

/// None where --help or --version was asked for and has been printed. Throws InputError.
std::optional<Options> parse_command_line(Strings words);

}  // namespace doctor::commands
