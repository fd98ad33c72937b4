#pragma once

#include <string>
#include <string_view>

#include "model/verdict.hpp"
#include "util/text.hpp"

namespace doctor::output {

struct TextStyle {
  bool color = false;
  bool unicode = false;
  bool verbose = false;
  bool quiet = false;
  bool brief = false;  ///< For Markdown: without the whole report.
  bool live = true;    ///< False for a saved report, whose fixes were not tried "just now".
};

enum class Color { plain, bold, red, green, yellow, dim };

/// Text for a terminal 80 columns wide. Whatever it is given stays text: only its own colours are
/// escape codes.
class Page {
 public:
  explicit Page(const TextStyle& style) : style_(style) {}

  /// `label` is printed in colour; the text follows it, and wraps to `indent`.
  void paragraph(std::string_view label, Color color, std::string_view text, std::size_t indent);
  void paragraph(std::string_view text, std::size_t indent = 0) {
    paragraph(std::string(indent, ' '), Color::plain, text, indent);
  }
  /// One after the other, behind an empty line.
  void paragraphs(const Strings& texts);
  /// Never wrapped, so that it can be pasted.
  void verbatim(std::string_view text, std::size_t indent, Color color = Color::plain);
  /// A mark for the status, a name padded to `name_width`, and the summary.
  void status_line(CheckStatus status, std::string_view name, std::size_t name_width,
                   std::string_view summary);
  /// An empty line, unless the page is empty or ends with one.
  void gap();

  const TextStyle& style() const { return style_; }
  const std::string& text() const { return text_; }

 private:
  std::string colored(std::string_view text, Color color) const;

  TextStyle style_;
  std::string text_;
};

}  // namespace doctor::output
