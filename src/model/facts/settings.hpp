#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/facts/change.hpp"
#include "util/text.hpp"
#include "util/text_kinds.hpp"

/// What is known of the variables that are at fault.
namespace doctor {

/// `entry`: one folder of a search path, or one option of a list. `lacking`: a folder that a search
/// path lacks. `known`: a variable for which a check knows the right value.
BOOST_DEFINE_ENUM_CLASS(SettingKind, variable, entry, lacking, known)

/// One way in which the user's environment differs from a bare one.
struct Setting {
  Keyword variable;
  SettingKind kind = SettingKind::variable;
  std::string value;  ///< Of the variable, or the entry alone.
  Strings libraries;  ///< NVIDIA's libraries in a folder of the library path.
};
BOOST_DESCRIBE_STRUCT(Setting, (), (variable, kind, value, libraries))

struct SearchRun {
  int removed = 0;  ///< How many of the settings it ran without.
  bool passed = false;
};
BOOST_DESCRIBE_STRUCT(SearchRun, (), (removed, passed))

/// `not_repeatable`: the same environment both passed and failed. `not_environment`: it failed in
/// every one.
BOOST_DEFINE_ENUM_CLASS(SearchEnd, found, not_repeatable, not_environment, unfinished)

/// The experiment of `run --retry`. Others are named after a check, or are "PACKAGE/EXERCISE".
inline constexpr std::string_view command_experiment = "command";

/// One search for the settings that make an experiment fail. Only those at fault are named: the
/// others may be private.
struct Search {
  Keyword experiment;
  EnvironmentChange on_top_of;  ///< The fixes that were made before it.
  std::string error;            ///< The end of what the failing experiment said.
  int settings = 0;
  std::vector<SearchRun> runs;
  SearchEnd end = SearchEnd::unfinished;
  std::vector<Setting> culprits;  ///< Each of them alone makes it fail.
  std::vector<Setting> partners;  ///< The culprits do no harm without these.
  EnvironmentChange fix;
  int confirmations = 0;  ///< How often it failed with the culprits, and passed without them.
};
BOOST_DESCRIBE_STRUCT(Search, (),
                      (experiment, on_top_of, error, settings, runs, end, culprits, partners, fix,
                       confirmations))

BOOST_DEFINE_ENUM_CLASS(OriginKind, script, conda_setting, module, registry)

/// A place that gives a variable its value.
struct Origin {
  std::string file;
  int line = 0;
  OriginKind kind = OriginKind::script;
  std::string module;
  bool certain = true;  ///< False where part of the value comes from a command, which is not run.
};
BOOST_DESCRIBE_STRUCT(Origin, (), (file, line, kind, module, certain))

struct TracedSetting {
  Keyword variable;
  std::string entry;  ///< Empty for the whole variable.
  std::vector<Origin> origins;
};
BOOST_DESCRIBE_STRUCT(TracedSetting, (), (variable, entry, origins))

struct SettingOrigins {
  std::vector<TracedSetting> settings;
};
BOOST_DESCRIBE_STRUCT(SettingOrigins, (), (settings))

}  // namespace doctor
