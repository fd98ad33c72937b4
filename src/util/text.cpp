#include "util/text.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <numeric>
#include <utility>

#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains(std::string_view text, char c) { return has(text, c); }

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return has(choices, text);
}

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const auto first = text.find_first_not_of(characters);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(characters) - first + 1);
}

std::string_view after(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  if (at == text.npos) return {};
  return text.substr(at + marker.size());
}

std::string_view before(std::string_view text, std::string_view marker) {
  return text.substr(0, text.find(marker));
}

std::string or_else(std::string_view text, std::string_view fallback) {
  return std::string(text.empty() ? fallback : text);
}

std::string value_in(const std::map<std::string, std::string>& values, const std::string& name) {
  const auto found = values.find(name);
  return found != values.end() ? found->second : "";
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return boost::replace_all_copy(std::string(text), from, to);
}

std::string shortened(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const std::size_t tail = limit / 4;
  return formatted("{} [{} bytes cut] {}", text.substr(0, limit - tail), text.size() - limit,
                   text.substr(text.size() - tail));
}

void add_keeping_end(std::string& text, std::string_view more, std::size_t limit) {
  if (more.size() > limit) more.remove_prefix(more.size() - limit);
  if (text.size() + more.size() > limit) text.erase(0, text.size() + more.size() - limit);
  text += more;
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  if (!text.empty()) boost::split(parts, text, [&](char c) { return c == separator; });
  return parts;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = before(text, "\n");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

Strings words_of(std::string_view text) {
  Strings words;
  bool in_quotes = false;
  bool in_word = false;
  for (const char c : text) {
    if (is_space(c) && !in_quotes) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '"') {
      in_quotes = !in_quotes;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string join(const Strings& parts, std::string_view separator) {
  return boost::join(parts, separator);
}

std::string line_with(std::string_view text, std::initializer_list<std::string_view> parts) {
  for (const auto line : lines_of(text)) {
    if (contains_any(line, parts)) return std::string(trim(line));
  }
  return {};
}

std::string value_of_key(std::string_view text, std::string_view key, char separator) {
  for (const auto line : lines_of(text)) {
    const auto at = line.find(separator);
    if (at != std::string_view::npos && trim(line.substr(0, at)) == key) {
      return std::string(trim(line.substr(at + 1), " \t\"'"));
    }
  }
  return {};
}

std::optional<std::int64_t> leading_number(std::string_view text, int base) {
  text = trim(text);
  if (base == 16 && text.starts_with("0x")) text.remove_prefix(2);
  std::int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

std::optional<int> leading_int(std::string_view text, int base) {
  const auto number = leading_number(text, base);
  if (!number || !std::in_range<int>(*number)) return std::nullopt;
  return static_cast<int>(*number);
}

std::string counted(std::size_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string byte_size(std::uint64_t bytes) {
  if (bytes >= (1U << 30)) return formatted("{:.1f} GiB", static_cast<double>(bytes) / (1U << 30));
  if (bytes >= (1U << 20)) return formatted("{} MiB", bytes >> 20);
  return formatted("{} KiB", bytes >> 10);
}

std::string suggestion(std::string_view word, const Strings& choices) {
  const std::string typed = lowercase(word.substr(0, 100));
  std::size_t best = typed.size() / 3 + 2;
  std::string closest;
  for (const auto& choice : choices) {
    const bool is_part = typed.size() > 3 && contains(choice, typed);
    const std::size_t distance = is_part ? 2 : edit_distance(typed, choice);
    if (distance < best) {
      best = distance;
      closest = choice;
    }
  }
  if (closest.empty()) return {};
  return formatted("; did you mean {}?", closest);
}

}  // namespace doctor
