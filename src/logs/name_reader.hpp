#pragma once

#include <string_view>

#include "model/private_text.hpp"

namespace doctor::logs {

/// Finds users, hosts and secrets also in the lines that no report quotes: in a quoted line,
/// nothing may show what a word is. It reads the start of each file, the lines around an error, and
/// prompts.
class NameReader {
 public:
  void begin_file();
  /// Takes the log as it is, in pieces of any size.
  void feed(std::string_view text);
  void read_surroundings(std::string_view text);
  const PrivateText& names() const { return names_; }

 private:
  void read(std::string_view text);

  PrivateText names_;
  std::size_t left_of_start_ = 0;
  std::size_t read_in_all_ = 0;
};

}  // namespace doctor::logs
