#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "logs/match.hpp"
#include "util/text.hpp"

namespace doctor::logs {

/// The lines of a log that say the same about the same GPU, file or package.
struct MatchGroup {
  Match match;
  Strings quotes;                ///< The first few lines that differ.
  std::uint64_t more_lines = 0;  ///< The lines that differ from those, and are not quoted.
  bool is_remark = false;        ///< It has no lines: its summary says what was left unread.
};

/// Sorts matches into groups, in limited memory.
class MatchGroups {
 public:
  void add(const Match& match, std::string_view line, std::uint64_t line_number);
  void add_remark(std::string remark);
  /// In the order of their first lines.
  std::vector<MatchGroup> finish();

 private:
  using Meaning = std::tuple<Weight, Severity, Strings>;
  using SummaryAndSubject = std::pair<std::string, std::string>;
  struct Entry {
    std::size_t index = 0;
    std::uint64_t last_line = 0;
  };

  std::vector<MatchGroup> groups_;
  std::map<Meaning, std::map<SummaryAndSubject, Entry>> entries_;
  std::uint64_t left_out_ = 0;
};

}  // namespace doctor::logs
