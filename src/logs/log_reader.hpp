#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "logs/scanner.hpp"
#include "logs/signatures/signature.hpp"
#include "util/encoding.hpp"

namespace doctor::logs {

/// A meaning that some lines of a log share.
struct MatchGroup {
  logs::signatures::Match match;
  Strings quotes;  ///< The first few lines that differ.
};

/// Runs every signature over a log, in constant memory.
class LogReader {
 public:
  LogReader();
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;

  void feed(std::string_view bytes) { scanner_.feed(bytes); }
  /// In the order of their first lines. Throws InputError where the log was empty.
  std::vector<MatchGroup> finish();

 private:
  void read(const logs::Passage& passage);

  logs::Scanner scanner_;
  std::vector<MatchGroup> groups_;
  bool shows_macos_ = false;
};

/// Throws InputError where the input is empty, or is an archive, a picture or a program.
std::vector<MatchGroup> read_log(const NextPiece& next);
std::vector<MatchGroup> match_groups_in(std::string_view text);

}  // namespace doctor::logs
