#include "logs/lines.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "util/lists.hpp"
#include "util/text.hpp"

namespace doctor::logs {
namespace {

constexpr std::size_t narrowest_window = 50;
constexpr std::size_t widest_window = 300;

struct Row {
  std::string_view text;  ///< Without mail quoting.
  std::size_t width = 0;  ///< With it.
  std::size_t end = 0;
};

enum class Break { at_margin, perhaps_at_margin, between_words, real };

class Rows {
 public:
  Rows(std::string_view text, std::size_t at) : at_(at) {
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find('\n', start), text.size());
      std::string_view row = text.substr(start, end - start);
      while (row.ends_with('\r') || row.ends_with('\0')) row.remove_suffix(1);
      const std::size_t width = row.size();
      while (row.starts_with('>')) row.remove_prefix(row.starts_with("> ") ? 2 : 1);
      quoted_ = quoted_ || row.size() < width;
      if (start <= at) current_ = rows_.size();
      rows_.push_back({row, width, end});
      widest_ = std::max(widest_, width);
      start = end + 1;
    }
    place_ = text.data() + at;
    const auto rows_within = [&](std::size_t slack) {
      return std::ranges::count_if(rows_,
                                   [&](const Row& row) { return row.width + slack >= widest_; });
    };
    constexpr std::size_t usual_widths[] = {72, 76, 78, 79, 80, 100, 120, 132};
    cut_at_margin_ =
        has(usual_widths, widest_) ||
        (widest_ >= narrowest_window && widest_ <= widest_window && rows_within(0) >= 2);
    filled_ =
        quoted_ || (widest_ >= 56 && widest_ <= 132 && rows_within(12) >= (widest_ > 82 ? 3 : 2));
  }

  WholeLine whole_line(bool runs_on) const {
    const auto [first, last] = extent(current_, Break::at_margin);
    WholeLine line{.text = joined(first, last), .end = std::min(rows_[last].end, at_ + line_reach)};
    const auto [from, to] = extent(runs_on && first > 0 ? first - 1 : first, Break::between_words);
    if (from != first || to != last) line.paragraph = joined(from, to);
    return line;
  }

 private:
  std::pair<std::size_t, std::size_t> extent(std::size_t first, Break across) const {
    std::size_t last = current_;
    while (first > 0 && break_after(first - 1) <= across && at_ - rows_[first - 1].end < line_reach)
      --first;
    while (break_after(last) <= across && rows_[last].end - at_ < line_reach) ++last;
    return {first, last};
  }

  std::string joined(std::size_t first, std::size_t last) const {
    std::string text;
    for (std::size_t i = first; i <= last; ++i) {
      for (const char& c : rows_[i].text) {
        const bool in_reach = static_cast<std::size_t>(std::abs(&c - place_)) <= line_reach;
        if (in_reach && c != '\0') text += is_space(c) ? ' ' : c;
      }
      if (i < last && break_after(i) > Break::perhaps_at_margin) text += ' ';
    }
    return text;
  }

  // A log does not say how wide its window was, so the widest row nearby stands for that.
  Break break_after(std::size_t index) const {
    if (index + 1 >= rows_.size() || rows_[index + 1].text.empty()) return Break::real;
    const std::size_t width = rows_[index].width;
    if (cut_at_margin_ && width == widest_) return Break::at_margin;
    const std::size_t next_word = before(rows_[index + 1].text, " ").size();
    if (filled_ && next_word > 0 && width + 1 + next_word > std::max(widest_, narrowest_window))
      return Break::between_words;
    return width == widest_ && width >= narrowest_window && width <= widest_window
               ? Break::perhaps_at_margin
               : Break::real;
  }

  std::vector<Row> rows_;
  std::size_t at_;
  const char* place_ = nullptr;
  std::size_t current_ = 0;
  std::size_t widest_ = 0;
  bool cut_at_margin_ = false;
  bool filled_ = false;
  bool quoted_ = false;
};

}  // namespace

WholeLine whole_line_at(std::string_view log, std::size_t at, bool runs_on) {
  return Rows(log, at).whole_line(runs_on);
}

}  // namespace doctor::logs
