#include "logs/repeats.hpp"

#include <algorithm>
#include <functional>

#include "util/text.hpp"

namespace doctor::logs {
namespace {

constexpr std::size_t lines_remembered = std::size_t{1} << 16;
constexpr std::uint32_t most_readings_of_one_line = 2000;
constexpr std::uint64_t most_repeats_read = 10'000;

template <class Test>
std::size_t length_while(std::string_view text, Test test) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, test) - text.begin());
}

struct Number {
  std::size_t length = 0;
  bool tells_lines_apart = true;
};

/// The number that starts the text. `previous` is the character before it.
Number number_at(std::string_view text, char previous) {
  if (text.starts_with("0x")) return {length_while(text, is_word_char), false};
  if (text.size() >= 8 && text[2] == ':' && text[5] == ':' && is_digit(text[7])) {
    const auto is_of_time = [](char c) { return is_digit(c) || c == ':' || c == '.' || c == ','; };
    return {length_while(text, is_of_time), false};
  }
  const std::size_t length = length_while(text, [](char c) { return is_digit(c) || c == '.'; });
  const std::string_view rest = text.substr(length);
  if (rest.size() > 1 && rest[0] == ':' && is_word_char(rest[1])) {
    // A PCI address, whose end looks like a time.
    return {length_while(text, [](char c) { return is_word_char(c) || c == ':'; })};
  }
  const bool is_short = length <= 4;
  const bool is_version = std::ranges::count(text.substr(0, length), '.') > 1;
  const bool ends_name = is_word_char(previous) || previous == '-' || previous == '/';
  return {length,
          is_short || is_version || ends_name || previous == '.' || text[length - 1] == '.'};
}

std::uint64_t hash_without_counters(std::string_view line) {
  std::uint64_t hash = 0;
  const auto add = [&](std::string_view part) {
    hash = (hash + std::hash<std::string_view>()(part)) * 0x9e3779b97f4a7c15U;
  };
  std::size_t added = 0;
  char previous = ' ';
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!is_digit(line[at])) continue;
    if (at > 0) previous = line[at - 1];
    const Number number = number_at(line.substr(at), previous);
    if (!number.tells_lines_apart) {
      add(line.substr(added, at - added));
      added = at + number.length;
    }
    at += number.length;
  }
  add(line.substr(added));
  return hash;
}

}  // namespace

Repeats::Repeats() : seen_(lines_remembered) {}

bool Repeats::skips(std::string_view line) {
  const std::uint64_t whole_hash = hash_without_counters(line);
  Entry& entry = seen_[(whole_hash >> 48) % lines_remembered];
  const auto hash = static_cast<std::uint32_t>(whole_hash >> 16);
  if (entry.count == 0 || entry.hash != hash) {
    entry = {hash, 1};
    return false;
  }
  if (entry.count == most_readings_of_one_line || read_again_ == most_repeats_read) {
    ++skipped_;
    return true;
  }
  ++entry.count;
  ++read_again_;
  return false;
}

}  // namespace doctor::logs
