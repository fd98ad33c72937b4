#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

namespace doctor::knowledge::causes {

/// Words to look for in a log. Only letters and digits are compared, in either case, so quotes,
/// spacing and line breaks make no difference.
struct Phrase {
  Phrase() = default;
  explicit Phrase(std::string_view words);

  std::string text;
  std::string letters;  ///< Its ASCII letters and digits, in lower case.
  Strings other_parts;  ///< Its parts that are not ASCII. The text must have them as they are.
  bool starts_word = false;
  bool ends_word = false;
};

/// Any one of them will do.
using Phrases = std::vector<Phrase>;
/// Each list must have a phrase that is there.
using PhraseLists = std::vector<Phrases>;

struct Place {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Text to look for phrases in.
class MatchText {
 public:
  explicit MatchText(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }
  std::optional<Place> find(const Phrase& phrase) const;
  /// The place of the first phrase in the list that is there.
  std::optional<Place> find(const Phrases& phrases) const;
  bool has(const Phrases& phrases) const { return find(phrases).has_value(); }
  bool has_each(const PhraseLists& lists) const;

 private:
  void list_letters() const;
  bool has_edges_of(const Phrase& phrase, Place place) const;
  bool splits_a_word(const Phrase& phrase, std::size_t first_letter) const;

  std::string_view text_;
  mutable std::string letters_;  ///< Made on first use: most surroundings are never asked about.
  mutable std::vector<std::uint32_t> offsets_;
};

}  // namespace doctor::knowledge::causes
