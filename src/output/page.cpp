#include "output/page.hpp"

#include <algorithm>

#include "util/format.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

constexpr std::size_t page_width = 80;

std::size_t columns(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

// A Windows path stays in one piece, spaces and all: it goes on while a backslash follows closely.
std::size_t last_word_of_path(const Strings& words, std::size_t first) {
  constexpr std::size_t most_spaces_in_a_name = 4;
  std::size_t last = first;
  for (std::size_t i = first + 1; i < words.size() && i <= last + most_spaces_in_a_name; ++i) {
    if (contains(words[i], ":\\")) break;
    if (contains(words[i], "\\")) last = i;
  }
  return last;
}

Strings unbreakable_pieces(const std::string& text) {
  Strings pieces;
  const Strings words = split(text, ' ');
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string& piece = pieces.emplace_back(words[i]);
    if (!contains(piece, ":\\")) continue;
    const std::size_t last = last_word_of_path(words, i);
    while (i < last) piece += " " + words[++i];
  }
  return pieces;
}

struct Mark {
  std::string_view unicode;
  std::string_view ascii;
  Color color;
};

Mark mark_of(CheckStatus status) {
  switch (status) {
    case CheckStatus::pass: return {"\u2713", "+", Color::green};
    case CheckStatus::warn: return {"!", "!", Color::yellow};
    case CheckStatus::fail: return {"\u2717", "x", Color::red};
    case CheckStatus::skip: return {"-", "-", Color::dim};
    default: return {"?", "?", Color::yellow};
  }
}

}  // namespace

std::string Page::colored(std::string_view text, Color color) const {
  constexpr std::string_view codes[] = {"", "1", "1;31", "32", "1;33", "2"};
  if (!style_.color || color == Color::plain) return printable_text(text);
  return formatted("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(color)],
                   printable_text(text));
}

void Page::paragraph(std::string_view label, Color color, std::string_view text,
                     std::size_t indent) {
  text_ += colored(label, color);
  std::size_t column = columns(label);
  bool line_has_words = false;
  for (const std::string& word : unbreakable_pieces(printable_text(text))) {
    if (line_has_words && column + 1 + columns(word) > page_width) {
      text_.append("\n").append(indent, ' ');
      column = indent;
    } else if (line_has_words) {
      text_ += ' ';
      ++column;
    }
    text_ += word;
    column += columns(word);
    line_has_words = true;
  }
  text_ += '\n';
}

void Page::verbatim(std::string_view text, std::size_t indent, Color color) {
  text_.append(indent, ' ').append(colored(text, color)) += '\n';
}

void Page::status_line(CheckStatus status, std::string_view name, std::size_t name_width,
                       std::string_view summary) {
  const Mark mark = mark_of(status);
  const std::string_view sign = style_.unicode ? mark.unicode : mark.ascii;
  std::string text(summary);
  if (!is_known(status)) text = formatted("{}: {}", status, summary);
  paragraph(formatted("  {} {:<{}} ", sign, name, name_width), mark.color, text, name_width + 5);
}

void Page::paragraphs(const Strings& texts) {
  if (!texts.empty()) gap();
  for (const std::string& text : texts) paragraph(text);
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

}  // namespace doctor::output
