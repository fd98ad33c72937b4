#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "knowledge/causes/phrase.hpp"
#include "util/text.hpp"

namespace doctor::logs {

/// How far a line is followed to either side of the place of interest.
inline constexpr std::size_t line_reach = 700;

/// A line as the log has it, and guesses at how it went on before a terminal or a mail wrapped it.
/// A guess is empty where it adds nothing. All are without mail quoting.
struct WrappedLine {
  std::string text;
  std::string with_whole_words;  ///< With the rest of each word that the margin may have cut.
  std::string joined_at_margin;
  std::string paragraph;  ///< Also joined where it may have been wrapped between words.
  Strings neighbours;     ///< The other lines in those guesses.
};

/// Where the line at an offset stands. Of a long one, the part within reach.
knowledge::causes::Place line_around(std::string_view log, std::size_t at);

/// `runs_on` says that the line at the offset is known to continue the one before.
WrappedLine wrapped_line_at(std::string_view log, std::size_t at, bool runs_on);

}  // namespace doctor::logs
