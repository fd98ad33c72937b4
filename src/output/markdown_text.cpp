#include "output/markdown_text.hpp"

#include <algorithm>

#include "model/left_out.hpp"
#include "output/markup.hpp"
#include "util/format.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

std::string as_shown(std::string_view text) {
  // GitHub takes any 255 backticks for the end of a fence, however long that is.
  const std::string safe = replace_all(text, std::string(100, '`'), "(100 backticks)");
  // `show` finds the report by this key.
  return printable_text(replace_all(safe, "\"schema_version\"", "'schema_version'"));
}

// Character references are text everywhere: they open no tag, link, emphasis or table cell.
std::string escaped_within(std::string_view text, std::size_t limit, std::string_view special) {
  for (std::size_t kept = limit;; kept /= 2) {
    std::string escaped = markup_text(as_shown(cut_short(text, kept)), special);
    if (escaped.size() <= 2 * limit || kept == 0) return escaped;
  }
}

/// More backticks than any run of them in the text.
std::string backticks_around(std::string_view text, std::size_t at_least) {
  std::size_t count = at_least;
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    count = std::max(count, run + 1);
  }
  return std::string(count, '`');
}

}  // namespace

std::size_t size_as_sent(std::string_view markdown) {
  return markdown.size() + static_cast<std::size_t>(std::ranges::count(markdown, '\n'));
}

std::size_t height_of(std::string_view markdown) {
  constexpr std::size_t width = 120;
  std::size_t height = 0;
  for (const auto line : lines_of(markdown)) height += (line.size() + width - 1) / width;
  return height;
}

std::string inline_text(std::string_view text, std::size_t limit) {
  constexpr std::string_view underscore = "&#95;";
  std::string escaped = escaped_within(text, limit, "&<>`*_[]|\\~$@#!");
  // Within a word it is no emphasis, and LD_LIBRARY_PATH stays easy to read before it is rendered.
  for (auto at = escaped.find(underscore, 1); at != std::string::npos;
       at = escaped.find(underscore, at + 1)) {
    if (is_alphanumeric(escaped[at - 1]) && is_alphanumeric(escaped[at + underscore.size()])) {
      escaped.replace(at, underscore.size(), "_");
    }
  }
  // So do C:\\Users and \~/.bashrc.
  return replace_all(replace_all(escaped, "&#92;", "\\\\"), "&#126;", "\\~");
}

std::string title_text(std::string_view text, std::size_t limit) {
  return escaped_within(text, limit, "&<>`$@#");
}

bool shows_unchanged(std::string_view text) { return as_shown(text) == text; }

std::string code_span(std::string_view text) {
  const std::string shown = as_shown(text);
  const std::string_view space = contains(shown, '`') ? " " : "";
  return formatted("{0}{1}{2}{1}{0}", backticks_around(shown, 1), space, shown);
}

std::string fenced(std::string_view language, const Strings& lines) {
  if (lines.empty()) return "";
  std::string body;
  for (const std::string& line : lines) body += as_shown(line) + "\n";
  return formatted("{0}{1}\n{2}{0}\n\n", backticks_around(body, 3), language, body);
}

std::string folded(std::string_view title, std::string_view body, bool is_open) {
  if (body.empty()) return "";
  return formatted("<details{}><summary>{}</summary>\n\n{}</details>\n\n", is_open ? " open" : "",
                   title, body);
}

bool Room::take(std::string_view markdown) {
  const std::size_t size = size_as_sent(markdown);
  if (size > left_) return false;
  left_ -= size;
  return true;
}

}  // namespace doctor::output
