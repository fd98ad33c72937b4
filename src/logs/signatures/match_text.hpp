#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace doctor::logs::signatures {

/// Text to look for phrases in. Only letters and digits are compared, in either case, so quotes,
/// spacing and line breaks make no difference. A space or other mark at either end of a phrase asks
/// for the edge of a word there.
class MatchText {
 public:
  struct Place {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  explicit MatchText(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }
  /// Where the first of the phrases that occurs stands. They are separated by '|'.
  std::optional<Place> find(std::string_view phrases) const;
  bool has(std::string_view phrases) const { return find(phrases).has_value(); }
  /// Whether it has a phrase of each list. The lists are separated by '&'.
  bool has_each(std::string_view lists) const;

  /// The text after one of the phrases; empty where there is none.
  std::string_view after(std::string_view phrases) const;
  /// The name or path that follows one of the phrases, or precedes it.
  std::string_view name_after(std::string_view phrases) const;
  std::string_view name_before(std::string_view phrases) const;
  /// The number, dotted or not, that follows one of the phrases with only punctuation between.
  std::string_view number_after(std::string_view phrases) const;
  /// Every name and path in it.
  std::vector<std::string_view> names() const;

 private:
  std::optional<Place> find_one(std::string_view phrase) const;
  bool splits_a_word(std::string_view phrase, std::size_t first_letter) const;

  std::string_view text_;
  mutable std::string letters_;  ///< Made on first use: most surroundings are never asked about.
  mutable std::vector<std::uint32_t> offsets_;
};

/// Takes the first part off a separated list.
std::string_view take_part(std::string_view& list, char separator);
/// Whether the text starts as the rest of a date or a time does: "-25", ":07".
bool continues_a_date(std::string_view text);
/// What follows the last separator of a Unix or Windows path.
std::string_view file_name(std::string_view path);

}  // namespace doctor::logs::signatures
