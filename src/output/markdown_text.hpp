#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

/// Pieces of Markdown in which text from a machine stays text.
namespace doctor::output {

/// Bytes, with CRLF line ends as a browser sends them. No count of characters is higher.
std::size_t size_as_sent(std::string_view markdown);
/// About how many lines it takes on GitHub.
std::size_t height_of(std::string_view markdown);

/// For a paragraph or a table cell. It is cut to about `limit` bytes, and stays within twice that
/// when escaped.
std::string inline_text(std::string_view text, std::size_t limit);
/// The same for the title of a fold, where only HTML is special.
std::string title_text(std::string_view text, std::size_t limit);

/// Whether a fence or a code span would show exactly this text, so that it can be copied and run.
bool shows_unchanged(std::string_view text);
std::string code_span(std::string_view text);
std::string fenced(std::string_view language, const Strings& lines);
/// `title` is HTML.
std::string folded(std::string_view title, std::string_view body, bool is_open = false);

/// What is left of a page's size.
class Room {
 public:
  explicit Room(std::size_t bytes) : left_(bytes) {}

  std::size_t left() const { return left_; }
  /// False, and takes nothing, where it does not fit.
  bool take(std::string_view markdown);

 private:
  std::size_t left_;
};

}  // namespace doctor::output
