#include "logs/repeats.hpp"

#include "util/text.hpp"

namespace doctor::logs {
namespace {

constexpr std::size_t lines_remembered = std::size_t{1} << 16;
constexpr std::uint32_t most_readings_of_one_line = 2000;
constexpr std::uint64_t most_repeats_read = 10'000;

enum class NumberKind { counter, short_whole, part_of_name };

struct Number {
  NumberKind kind;
  std::size_t end;
};

constexpr bool is_of_time(char c) { return is_digit(c) || c == ':' || c == '.' || c == ','; }
constexpr bool is_of_pci_address(char c) { return is_word_char(c) || c == ':' || c == '.'; }
constexpr bool joins_a_name(char c) { return is_word_char(c) || c == '-' || c == '/' || c == '.'; }

/// The number whose first digit is at `begin`.
Number number_at(std::string_view line, std::size_t begin) {
  const auto at = [&](std::size_t place) { return place < line.size() ? line[place] : ' '; };
  const auto end_of_run = [&](bool (*belongs)(char)) {
    std::size_t end = begin;
    while (belongs(at(end))) ++end;
    return end;
  };
  if (at(begin) == '0' && at(begin + 1) == 'x') {
    return {NumberKind::counter, end_of_run(is_word_char)};
  }
  if (at(begin + 2) == ':' && at(begin + 5) == ':') {
    return {NumberKind::counter, end_of_run(is_of_time)};
  }

  std::size_t end = end_of_run(is_digit);
  int dots = 0;
  while (at(end) == '.' && is_digit(at(end + 1))) {
    ++dots;
    ++end;
    while (is_digit(at(end))) ++end;
  }
  if (at(end) == ':' && is_word_char(at(end + 1))) {
    return {NumberKind::part_of_name, end_of_run(is_of_pci_address)};
  }
  const bool is_version = dots > 1;
  const bool starts_name = at(end) == '_' || (at(end) == '.' && is_letter(at(end + 1)));
  if (is_version || starts_name || (begin > 0 && joins_a_name(line[begin - 1]))) {
    return {NumberKind::part_of_name, end};
  }
  if (dots == 0 && end - begin <= 4) return {NumberKind::short_whole, end};
  return {NumberKind::counter, end};
}

std::uint64_t hash_without_counters(std::string_view line, std::size_t phrase_end) {
  // The first short numbers after the phrase may be its code.
  int codes_left = 2;
  std::uint64_t hash = 0;
  std::size_t kept_until = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (is_digit(line[at]) && at >= kept_until) {
      const Number number = number_at(line, at);
      const bool may_be_code =
          number.kind == NumberKind::short_whole && number.end > phrase_end && codes_left > 0;
      if (!may_be_code && number.kind != NumberKind::part_of_name) {
        at = number.end - 1;
        continue;
      }
      if (may_be_code) --codes_left;
      kept_until = number.end;
    }
    hash = hash * 257 + static_cast<unsigned char>(line[at]);
  }
  return (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
}

}  // namespace

Repeats::Repeats() : seen_(lines_remembered) {}

bool Repeats::skips(std::string_view line, std::size_t phrase_end) {
  const std::uint64_t whole_hash = hash_without_counters(line, phrase_end);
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
