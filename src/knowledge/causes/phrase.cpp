#include "knowledge/causes/phrase.hpp"

#include <algorithm>
#include <iterator>

namespace doctor::knowledge::causes {
namespace {

constexpr bool is_beyond_ascii(char c) { return (c & 0x80) != 0; }

}  // namespace

Phrase::Phrase(std::string_view words) : text(trim(words)) {
  char previous = ' ';
  for (const char c : text) {
    if (is_alphanumeric(c)) letters += to_lower(c);
    if (is_beyond_ascii(c) && !is_beyond_ascii(previous)) other_parts.emplace_back();
    if (is_beyond_ascii(c)) other_parts.back() += c;
    previous = c;
  }
  if (letters.empty()) return;
  // The mark in "cicc:" is not compared, but it shows that the word ends there.
  const auto first = std::find_if(text.begin(), text.end(), is_alphanumeric);
  const auto last = std::find_if(text.rbegin(), text.rend(), is_alphanumeric);
  starts_word = first != text.begin() && !is_word_char(*std::prev(first));
  ends_word = last != text.rbegin() && !is_word_char(*std::prev(last));
}

void MatchText::list_letters() const {
  letters_.resize(text_.size());
  offsets_.resize(text_.size());
  std::size_t count = 0;
  for (std::uint32_t at = 0; at < text_.size(); ++at) {
    letters_[count] = to_lower(text_[at]);
    offsets_[count] = at;
    count += static_cast<std::size_t>(is_alphanumeric(text_[at]));
  }
  letters_.resize(count);
}

bool MatchText::has_edges_of(const Phrase& phrase, Place place) const {
  if (phrase.starts_word && place.begin > 0 && is_word_char(text_[place.begin - 1])) return false;
  return !phrase.ends_word || place.end == text_.size() || !is_word_char(text_[place.end]);
}

bool MatchText::splits_a_word(const Phrase& phrase, std::size_t first_letter) const {
  std::size_t letter = first_letter;
  char previous = ' ';
  for (const char c : phrase.text) {
    const bool inside_word = is_alphanumeric(previous) && is_alphanumeric(c);
    if (inside_word && offsets_[letter] != offsets_[letter - 1] + 1) return true;
    if (is_alphanumeric(c)) ++letter;
    previous = c;
  }
  return false;
}

std::optional<Place> MatchText::find(const Phrase& phrase) const {
  // "gpu" is not in "log pull". A long phrase can't turn up by such chance, and may have been cut
  // by a terminal.
  constexpr std::size_t beyond_chance = 14;
  for (const std::string& part : phrase.other_parts) {
    if (!contains(text_, part)) return std::nullopt;
  }
  if (offsets_.empty()) list_letters();
  const std::string& wanted = phrase.letters;
  for (auto at = letters_.find(wanted); at < letters_.size(); at = letters_.find(wanted, at + 1)) {
    const Place place{offsets_[at], std::size_t{offsets_[at + wanted.size() - 1]} + 1};
    if (!has_edges_of(phrase, place)) continue;
    if (wanted.size() >= beyond_chance || !splits_a_word(phrase, at)) return place;
  }
  return std::nullopt;
}

std::optional<Place> MatchText::find(const Phrases& phrases) const {
  for (const Phrase& phrase : phrases) {
    if (const auto place = find(phrase)) return place;
  }
  return std::nullopt;
}

bool MatchText::has_each(const PhraseLists& lists) const {
  return std::ranges::all_of(lists, [&](const Phrases& phrases) { return has(phrases); });
}

}  // namespace doctor::knowledge::causes
