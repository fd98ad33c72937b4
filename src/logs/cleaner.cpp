#include "logs/cleaner.hpp"

#include <algorithm>

#include "util/text.hpp"
#include "util/unicode.hpp"

namespace doctor::logs {
namespace {

constexpr char escape_key = '\x1b';
constexpr std::size_t longest_held_line = std::size_t{64} * 1024;
constexpr std::size_t longest_escape = 256;

void append_without_colour(std::string_view text, std::string& out) {
  for (auto at = text.find(escape_key); at != std::string_view::npos; at = text.find(escape_key)) {
    out += text.substr(0, at);
    text.remove_prefix(at + terminal_sequence_length(text.substr(at)));
  }
  out += text;
}

/// A backslash in a Windows path is no escape, so only lines that are plainly quoted data are
/// unescaped.
bool is_quoted_data(std::string_view line) {
  const std::string_view start = trim(line.substr(0, longest_escape), " \t>");
  if (start.starts_with('"')) return !contains(start.substr(0, 4), ":\\");
  return contains(start, "{\"") || start.starts_with("[\"");
}

void append_unescaped(std::string_view text, std::string& out) {
  for (auto at = text.find('\\'); at != std::string_view::npos && at + 1 < text.size();
       at = text.find('\\')) {
    out += text.substr(0, at);
    const char kind = text[at + 1];
    text.remove_prefix(at + 2);
    int code = -1;
    if (kind == 'u' && text.size() >= 4) code = leading_int(text.substr(0, 4), 16).value_or(-1);
    if (code >= 0) {
      const bool is_half_a_pair = code >= 0xd800 && code < 0xe000;
      if (is_half_a_pair) code = 0xfffd;
      append_utf8(out, static_cast<char32_t>(code));
      text.remove_prefix(4);
    } else if (kind == 'n') {
      out += '\n';
    } else if (kind == 'r' || kind == 't') {
      out += ' ';
    } else {
      out += kind;
    }
  }
  out += text;
}

/// Docker's json-file driver writes {"log":"TEXT\n","stream":...} for each line.
std::string_view docker_record_text(std::string_view line) {
  for (const std::string_view opening : {R"({"log":")", R"({"log": ")"}) {
    if (!line.starts_with(opening)) continue;
    const auto end = line.rfind(R"(\n")");
    if (end != std::string_view::npos && end >= opening.size()) {
      return line.substr(opening.size(), end + 2 - opening.size());
    }
  }
  return line;
}

/// How much of a line without an end can be cleaned now, with no escape cut in two.
std::size_t safe_cut(std::string_view text) {
  const std::size_t tail = text.size() - longest_escape;
  auto cut = text.find_first_of("\x1b\\", tail);
  if (cut == std::string_view::npos) return text.size();
  while (cut > tail - longest_escape && text[cut - 1] == '\\') --cut;
  return cut;
}

/// Text that was copied from a web page or a mail has no-break spaces.
void make_spaces_plain(std::string& text, std::size_t from) {
  constexpr std::string_view no_break_space = "\u00A0";
  const auto first = text.find(no_break_space, from);
  if (first == std::string::npos) return;
  const std::string plain = replace_all(std::string_view(text).substr(first), no_break_space, " ");
  text.resize(first);
  text += plain;
}

}  // namespace

void Cleaner::clean_lines(std::string_view text, std::string& out) {
  if (text.empty()) return;
  const bool ends_line = text.back() == '\n';
  if (ends_line && text.find('\\') == std::string_view::npos) {
    append_without_colour(text, out);
    mid_line_ = false;
    return;
  }
  while (!text.empty()) {
    std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    const bool whole = line.back() == '\n';
    if (!mid_line_) line_is_json_ = (!whole || contains(line, "\\")) && is_quoted_data(line);
    if (line_is_json_) {
      if (whole && !mid_line_) line = docker_record_text(line);
      unescaped_.clear();
      append_unescaped(line, unescaped_);
      line = unescaped_;
    }
    append_without_colour(line, out);
    mid_line_ = !whole;
  }
}

void Cleaner::clean(std::string_view text, bool last, std::string& out) {
  const std::size_t old_size = out.size();
  if (const auto first_end = text.find('\n'); first_end != std::string_view::npos) {
    held_ += text.substr(0, first_end + 1);
    clean_lines(held_, out);
    held_.clear();
    const std::size_t last_end = text.rfind('\n');
    clean_lines(text.substr(first_end + 1, last_end - first_end), out);
    text.remove_prefix(last_end + 1);
  }
  held_ += text;
  if (last || held_.size() > longest_held_line) {
    const std::size_t cut = last ? held_.size() : safe_cut(held_);
    clean_lines(std::string_view(held_).substr(0, cut), out);
    held_.erase(0, cut);
  }
  make_spaces_plain(out, old_size);
}

}  // namespace doctor::logs
