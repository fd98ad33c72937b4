#include "logs/lines.hpp"

#include <algorithm>
#include <vector>

#include "util/lists.hpp"

namespace doctor::logs {
namespace {

using knowledge::causes::Place;

constexpr std::size_t narrowest_window = 50;
constexpr std::size_t widest_window = 300;

/// The part of the log within reach of an offset. It ends between words where it can, as half a
/// name or number would be read as another.
Place within_reach(std::string_view log, std::size_t at) {
  constexpr std::size_t longest_word = 100;
  Place place{at - std::min(at, line_reach), std::min(log.size(), at + line_reach)};
  if (place.begin > 0) {
    const auto space = log.substr(place.begin, longest_word).find(' ');
    if (space != std::string_view::npos) place.begin += space;
  }
  if (place.end < log.size()) {
    const auto space = log.substr(place.end - longest_word, longest_word).rfind(' ');
    if (space != std::string_view::npos) place.end -= longest_word - space;
  }
  return place;
}

/// Two rows that begin alike, but for their digits, each have their own time, rank or name.
bool begin_alike(std::string_view a, std::string_view b) {
  constexpr std::size_t length = 8;
  a = trim(a).substr(0, length);
  b = trim(b).substr(0, length);
  const auto alike = [](char x, char y) { return x == y || (is_digit(x) && is_digit(y)); };
  return a.size() == length && std::ranges::equal(a, b, alike);
}

struct Row {
  std::string_view text;  ///< Without mail quoting.
  std::size_t width = 0;  ///< With it.
  std::size_t end = 0;
};

enum class Break { at_margin, perhaps_at_margin, between_words, real };

class Rows {
 public:
  Rows(std::string_view log, std::size_t at) : log_(log), reach_(within_reach(log, at)) {
    for (std::size_t start = 0; start < log.size();) {
      const std::size_t end = std::min(log.find('\n', start), log.size());
      if (start <= at) current_ = rows_.size();
      add_row(log.substr(start, end - start), end);
      start = end + 1;
    }
    guess_wrapping();
  }

  WrappedLine wrapped_line(bool runs_on) const {
    WrappedLine line{.text = text_of(current_)};
    const auto [first, last] = extent(current_, Break::at_margin);
    if (first != last) {
      line.joined_at_margin = joined(first, last, false);
      line.with_whole_words = with_whole_words(first, last);
    }
    std::size_t start = first;
    if (runs_on && first > 0) --start;
    const auto [from, to] = extent(start, Break::between_words);
    if (from != to) line.paragraph = joined(from, to, filled_);
    if (line.paragraph == line.joined_at_margin) line.paragraph.clear();
    for (std::size_t i = from; i <= to; ++i) {
      if (i != current_) line.neighbours.push_back(text_of(i));
    }
    return line;
  }

 private:
  void add_row(std::string_view text, std::size_t end) {
    while (text.ends_with('\r') || text.ends_with('\0')) text.remove_suffix(1);
    const std::size_t width = text.size();
    while (text.starts_with('>')) {
      quoted_ = true;
      text.remove_prefix(1);
      if (text.starts_with(' ')) text.remove_prefix(1);
    }
    rows_.push_back({text, width, end});
    widest_ = std::max(widest_, width);
  }

  // A log does not say how wide its window was, so the widest row nearby stands for that.
  void guess_wrapping() {
    const auto rows_within = [&](std::size_t slack) {
      const auto is_wide = [&](const Row& row) { return row.width + slack >= widest_; };
      return std::ranges::count_if(rows_, is_wide);
    };
    constexpr std::size_t usual_widths[] = {72, 76, 78, 79, 80, 100, 120, 132};
    could_be_window_ = widest_ >= narrowest_window && widest_ <= widest_window;
    cut_at_margin_ = has(usual_widths, widest_) || (could_be_window_ && rows_within(0) >= 2);
    const int rows_needed = widest_ > 82 ? 3 : 2;
    filled_ = quoted_ || (widest_ >= 56 && widest_ <= 132 && rows_within(12) >= rows_needed);
  }

  Break break_after(std::size_t index) const {
    if (index + 1 >= rows_.size()) return Break::real;
    const Row& row = rows_[index];
    const std::string_view next = rows_[index + 1].text;
    if (next.empty() || begin_alike(row.text, next)) return Break::real;
    if (cut_at_margin_ && row.width == widest_) return Break::at_margin;
    const std::size_t next_word = before(next, " ").size();
    const bool had_no_room = row.width + 1 + next_word > std::max(widest_, narrowest_window);
    if (filled_ && next_word > 0 && had_no_room) return Break::between_words;
    if (could_be_window_ && row.width == widest_) return Break::perhaps_at_margin;
    return Break::real;
  }

  std::pair<std::size_t, std::size_t> extent(std::size_t first, Break across) const {
    while (first > 0 && rows_[first - 1].end > reach_.begin && break_after(first - 1) <= across) {
      --first;
    }
    std::size_t last = current_;
    while (rows_[last].end < reach_.end && break_after(last) <= across) ++last;
    return {first, last};
  }

  std::string text_of(std::size_t index) const {
    const std::string_view row = rows_[index].text;
    const auto row_begin = static_cast<std::size_t>(row.data() - log_.data());
    const std::size_t begin = std::max(row_begin, reach_.begin);
    const std::size_t end = std::min(row_begin + row.size(), reach_.end);
    if (begin >= end) return "";
    std::string text(log_.substr(begin, end - begin));
    std::erase(text, '\0');
    std::ranges::replace_if(text, is_space, ' ');
    return text;
  }

  /// In filled text, a row may reach the margin and still end between words.
  std::string joined(std::size_t first, std::size_t last, bool space_at_margin) const {
    std::string text;
    for (std::size_t i = first; i <= last; ++i) {
      text += text_of(i);
      if (i < last && (space_at_margin || break_after(i) > Break::perhaps_at_margin)) text += ' ';
    }
    return text;
  }

  std::string with_whole_words(std::size_t first, std::size_t last) const {
    std::string text;
    if (first < current_) {
      const std::string above = text_of(current_ - 1);
      text = above.substr(above.rfind(' ') + 1);
    }
    text += text_of(current_);
    if (last > current_) text += before(text_of(current_ + 1), " ");
    return text;
  }

  std::string_view log_;
  Place reach_;
  std::vector<Row> rows_;
  std::size_t current_ = 0;
  std::size_t widest_ = 0;
  bool could_be_window_ = false;
  bool cut_at_margin_ = false;
  bool filled_ = false;
  bool quoted_ = false;
};

}  // namespace

Place line_around(std::string_view log, std::size_t at) {
  const std::size_t first = at - std::min(at, line_reach);
  const std::size_t begin = first + (log.substr(first, at - first).rfind('\n') + 1);
  const std::string_view rest = log.substr(at, line_reach);
  return {begin, at + std::min(rest.find('\n'), rest.size())};
}

WrappedLine wrapped_line_at(std::string_view log, std::size_t at, bool runs_on) {
  return Rows(log, at).wrapped_line(runs_on);
}

}  // namespace doctor::logs
