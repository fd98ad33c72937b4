#include "logs/signatures/match_text.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace doctor::logs::signatures {
namespace {

constexpr bool is_compared(char c) { return is_letter(c) || is_digit(c); }

constexpr bool is_name_char(char c) {
  return is_word_char(c) || c == '.' || c == '/' || c == '\\' || c == '-' || c == '+' || c == '~';
}

std::string_view take_name_from(std::string_view& text) {
  while (!text.empty() && !is_name_char(text.front())) text.remove_prefix(1);
  const bool has_drive =
      text.size() > 2 && is_letter(text[0]) && text[1] == ':' && is_name_char(text[2]);
  std::size_t length = has_drive ? 2 : 0;
  while (length < text.size() && is_name_char(text[length])) ++length;
  std::string_view name = text.substr(0, length);
  text.remove_prefix(length);
  while (name.ends_with('.') || name.ends_with('\\')) name.remove_suffix(1);
  return name;
}

}  // namespace

std::string_view take_part(std::string_view& list, char separator) {
  const std::string_view part = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(list.size(), part.size() + 1));
  return part;
}

bool continues_a_date(std::string_view text) {
  return text.size() > 1 && contains("-/:", text.substr(0, 1)) && is_digit(text[1]);
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

bool MatchText::splits_a_word(std::string_view phrase, std::size_t first_letter) const {
  std::size_t letter = first_letter;
  for (std::size_t i = 0; i < phrase.size(); ++i) {
    if (!is_compared(phrase[i])) continue;
    if (i > 0 && is_compared(phrase[i - 1]) && offsets_[letter] != offsets_[letter - 1] + 1)
      return true;
    ++letter;
  }
  return false;
}

std::optional<MatchText::Place> MatchText::find_one(std::string_view phrase) const {
  std::array<char, 128> buffer;
  std::size_t length = 0;
  for (const char c : phrase.substr(0, buffer.size())) {
    if (is_compared(c)) buffer[length++] = to_lower(c);
  }
  if (length == 0) return std::nullopt;
  const std::string_view wanted(buffer.data(), length);
  for (auto at = letters_.find(wanted); at != std::string::npos;
       at = letters_.find(wanted, at + 1)) {
    const Place place{offsets_[at], std::size_t{offsets_[at + length - 1]} + 1};
    if (!is_word_char(phrase.front()) && place.begin > 0 && is_word_char(text_[place.begin - 1]))
      continue;
    if (!is_word_char(phrase.back()) && place.end < text_.size() && is_word_char(text_[place.end]))
      continue;
    // "gpu" is not in "log pull"; a long phrase can't turn up by such chance, and may have been cut
    // by a terminal.
    constexpr std::size_t beyond_chance = 14;
    if (length >= beyond_chance || !splits_a_word(phrase, at)) return place;
  }
  return std::nullopt;
}

std::optional<MatchText::Place> MatchText::find(std::string_view phrases) const {
  if (offsets_.empty() && !phrases.empty()) {
    letters_.resize(text_.size());
    offsets_.resize(text_.size());
    std::size_t count = 0;
    for (std::uint32_t at = 0; at < text_.size(); ++at) {
      letters_[count] = to_lower(text_[at]);
      offsets_[count] = at;
      count += is_compared(text_[at]) ? 1U : 0U;
    }
    letters_.resize(count);
  }
  while (!phrases.empty()) {
    if (const auto place = find_one(take_part(phrases, '|'))) return place;
  }
  return std::nullopt;
}

bool MatchText::has_each(std::string_view lists) const {
  while (!lists.empty()) {
    if (!has(take_part(lists, '&'))) return false;
  }
  return true;
}

std::string_view MatchText::after(std::string_view phrases) const {
  const auto place = find(phrases);
  return place ? text_.substr(place->end) : std::string_view();
}

std::string_view MatchText::name_after(std::string_view phrases) const {
  std::string_view rest = after(phrases);
  return take_name_from(rest);
}

std::string_view MatchText::name_before(std::string_view phrases) const {
  const auto place = find(phrases);
  if (!place) return {};
  const auto earlier = MatchText(text_.substr(0, place->begin)).names();
  return earlier.empty() ? std::string_view() : earlier.back();
}

std::string_view MatchText::number_after(std::string_view phrases) const {
  while (!phrases.empty()) {
    std::string_view rest = after(take_part(phrases, '|'));
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" :=#([<'\"")));
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
    const bool ends_word = number.size() == rest.size() || !is_word_char(rest[number.size()]);
    if (!number.empty() && is_digit(number.front()) && ends_word &&
        !continues_a_date(rest.substr(number.size())))
      return trim(number, ".");
  }
  return {};
}

std::vector<std::string_view> MatchText::names() const {
  std::vector<std::string_view> found;
  for (std::string_view rest = text_; !rest.empty();) {
    if (const std::string_view name = take_name_from(rest); !name.empty()) found.push_back(name);
  }
  return found;
}

}  // namespace doctor::logs::signatures
