#include "logs/scanner.hpp"

#include <algorithm>
#include <array>

#include "logs/lines.hpp"
#include "util/text.hpp"

namespace doctor::logs {
namespace {

constexpr std::size_t surroundings_reach = 2048;
constexpr std::size_t shapes_remembered = std::size_t{1} << 16;
// The same line can mean something else among other lines, so it is read again until that gets
// costly.
constexpr std::uint32_t readings_of_one_shape = 32;
constexpr std::uint64_t generous_readings = 2000;

std::uint64_t count_line_ends(std::string_view text) {
  constexpr std::size_t block = 128;  // A fixed length lets the compiler use vector instructions.
  std::uint64_t count = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i)
      in_block = static_cast<std::uint8_t>(in_block + (text[i] == '\n' ? 1 : 0));
    count += in_block;
  }
  return count + static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
}

// Digits and the letters of hexadecimal numbers weigh nothing, so times, counters and addresses
// drop out of a sum.
constexpr auto letter_weights = [] {
  std::array<std::uint64_t, 256> weights{};
  std::uint64_t state = 1;
  for (std::size_t letter = 'g'; letter <= 'z'; ++letter) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    weights[letter] = weights[letter - 'a' + 'A'] = state ^ (state >> 29);
  }
  return weights;
}();

/// What a line has in common with its repetitions.
struct Shape {
  std::uint64_t hash = 0;
  std::size_t end = 0;
};

Shape shape_around(std::string_view text, std::size_t at) {
  constexpr std::size_t reach = 96;
  const auto weight = [&](std::size_t i) {
    return letter_weights[static_cast<unsigned char>(text[i])];
  };
  std::uint64_t sum = 0;
  for (std::size_t i = at; i > at - std::min(at, reach) && text[i] != '\n'; --i) sum += weight(i);
  const std::size_t limit = std::min(text.size(), at + reach);
  std::size_t end = at;
  // The first short numbers after the phrase stay in, as they may be its code.
  for (int codes_left = 2; end < limit && text[end] != '\n'; ++end) {
    sum += weight(end);
    if (!is_digit(text[end]) || codes_left == 0 || is_word_char(text[end - 1]) ||
        text[end - 1] == ':')
      continue;
    const std::string_view digits =
        text.substr(end, 4).substr(0, text.substr(end, 4).find_first_not_of("0123456789"));
    if (digits.size() > 3 || text[end - 1] == '.' ||
        text.substr(end + digits.size()).starts_with('.'))
      continue;
    for (const char digit : digits) sum = sum * 31 + static_cast<std::uint64_t>(digit);
    --codes_left;
  }
  return {sum * 0x9e3779b97f4a7c15U, end};
}

}  // namespace

Scanner::Scanner(const PhraseSet& phrases, std::function<void(const Passage&)> take)
    : phrases_(phrases), take_(std::move(take)), repeats_(shapes_remembered) {}

void Scanner::feed(std::string_view bytes) { scan(bytes, false); }

void Scanner::finish() { scan({}, true); }

void Scanner::scan(std::string_view bytes, bool last) {
  cleaner_.clean(bytes, last, window_);
  saw_text_ = saw_text_ || !trim(window_).empty();
  const std::size_t end =
      last ? window_.size() : window_.size() - std::min(window_.size(), surroundings_reach);
  if (end <= scanned_) return;
  for (const std::size_t at : phrases_.ends_in(window_, scanned_, end)) {
    if (at < handed_over_) continue;
    const Shape shape = shape_around(window_, at);
    if (seen_often(shape.hash)) {
      // Where the shape stops short of the line's end, a phrase near its edge needs a shape of its
      // own.
      const bool whole = shape.end == window_.size() || window_[shape.end] == '\n';
      handed_over_ = whole ? shape.end : at;
    } else {
      hand_over(at);
    }
  }
  count_lines_to(end);
  const std::size_t done = end - std::min(end, surroundings_reach);
  window_.erase(0, done);
  scanned_ = counted_ = end - done;
  handed_over_ -= std::min(handed_over_, done);
}

bool Scanner::seen_often(std::uint64_t hash) {
  Repeats& entry = repeats_[(hash >> 48) % shapes_remembered];
  const auto shape = static_cast<std::uint32_t>(hash >> 16);
  if (entry.shape != shape) entry = {shape, 0};
  if (entry.count >= (readings_ < generous_readings ? readings_of_one_shape : 1)) return true;
  ++readings_;
  ++entry.count;
  return false;
}

void Scanner::hand_over(std::size_t at) {
  const std::size_t start = at - std::min(at, surroundings_reach);
  const std::string_view surroundings =
      std::string_view(window_).substr(start, at - start + surroundings_reach);
  const std::string_view up_to_phrase = surroundings.substr(0, at - start + 1);
  const std::string_view row = up_to_phrase.substr(up_to_phrase.rfind('\n') + 1);
  const bool runs_on = phrases_.ends_in(row, row.size() - 1, row.size()).empty();
  const WholeLine line = whole_line_at(surroundings, at - start, runs_on);
  // A phrase near the cut end of a very long line is read again, with what follows it.
  handed_over_ = std::min(start + line.end, at + line_reach / 2);
  count_lines_to(at);
  take_({line_number_, line.text, line.paragraph, surroundings});
}

void Scanner::count_lines_to(std::size_t at) {
  line_number_ += count_line_ends(std::string_view(window_).substr(counted_, at - counted_));
  counted_ = at;
}

}  // namespace doctor::logs
