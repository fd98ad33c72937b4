#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/facts/fact_reader.hpp"
#include "logs/groups.hpp"
#include "logs/name_reader.hpp"
#include "util/encoding.hpp"

namespace doctor::logs {

struct LogFile {
  std::string name;  ///< Empty for standard input.
  LogFacts facts;    ///< Its own, and then those of the other files.
};

/// All that some logs say.
struct Reading {
  std::vector<LogFile> files;
  std::vector<MatchGroup> groups;
  PrivateText names;  ///< For redaction.
};

/// Runs every signature over logs of any size, in limited memory.
class LogReader {
 public:
  /// Names take time to find, and are needed only where the report can't see the whole log.
  explicit LogReader(bool reads_names = false) : reads_names_(reads_names) {}

  /// The text that follows is of another file.
  void begin_file(const std::string& name);
  /// It is of another part of this file, as in "cell 3". Its lines count from 1 again.
  void begin_part(const std::string& part);
  /// Takes UTF-8, in pieces of any size.
  void feed(std::string_view text);
  /// Whether the file held any text. One that held none is forgotten.
  bool end_file();
  void add_remark(std::string remark) { groups_.add_remark(std::move(remark)); }
  Reading finish();

 private:
  bool take(const Passage& passage);
  void end_part();

  std::vector<LogFile> files_;
  MatchGroups groups_;
  FactReader facts_;
  LinkLossReader links_;
  NameReader names_;
  std::optional<Scanner> scanner_;
  bool reads_names_;
  bool saw_text_ = false;
  bool skipped_dumps_ = false;
  std::uint64_t skipped_repeats_ = 0;
};

/// For one text that is in memory.
Reading reading_of(std::string_view text);
std::vector<MatchGroup> match_groups_in(std::string_view text);

}  // namespace doctor::logs
