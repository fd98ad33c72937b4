#include "knowledge/private_names.hpp"

#include "knowledge/causes/regex.hpp"
#include "knowledge/table.hpp"

namespace doctor::knowledge {

struct NameRow {
  Strings signs;
  std::string regex;
};
BOOST_DESCRIBE_STRUCT(NameRow, (), (signs, regex))

struct PlainWordRow {
  PlainWord kind = PlainWord::nobody;
  std::string words;
};
BOOST_DESCRIBE_STRUCT(PlainWordRow, (), (kind, words))

namespace {

// A log of any size is read in limited memory.
constexpr std::size_t most_private_names = 20'000;
constexpr std::size_t longest_private_name = 255;

void learn_from_line(std::string_view line, const causes::Regex& regex, PrivateText& names) {
  for (causes::Values values; regex.search(line, values) && !values.empty(); values.clear()) {
    std::size_t read = 0;
    for (const auto& [kind, name] : values) {
      std::set<std::string>& known = kind == "user" ? names.users : names.hosts;
      if (known.size() < most_private_names && name.size() <= longest_private_name) {
        known.emplace(trim(name, "."));
      }
      read = std::max(read, line.find(name) + name.size());
    }
    line.remove_prefix(read);
  }
}

}  // namespace

void learn_names(std::string_view text, PrivateText& names) {
  const auto rows = rows_of<NameRow>("private-names");
  static const std::vector<causes::Regex> regexes = [&] {
    std::vector<causes::Regex> all;
    for (const NameRow& row : rows) all.emplace_back(row.regex, 0);
    return all;
  }();
  // On more, an expression may take so many steps that it is given up.
  constexpr std::size_t longest_part = 1000;
  for (std::string_view line : lines_of(text)) {
    while (!line.empty()) {
      const std::string_view part = line.substr(0, longest_part);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto is_in_part = [&](const std::string& sign) { return contains(part, sign); };
        if (std::ranges::any_of(rows[i].signs, is_in_part)) {
          learn_from_line(part, regexes[i], names);
        }
      }
      if (part.size() == line.size()) break;
      // The next part starts at a word near the end of this one, which may have cut a name.
      const auto cut = part.find_last_of(" :;/", longest_part - 100);
      line.remove_prefix(cut != part.npos && cut > longest_part / 2 ? cut : longest_part / 2);
    }
  }
}

bool is_plain_word(PlainWord kind, std::string_view word) {
  const std::string& words =
      row_with(rows_of<PlainWordRow>("plain-words"), &PlainWordRow::kind, kind)->words;
  const std::string wanted = lowercase(word);
  if (wanted.empty()) return false;
  for (auto at = words.find(wanted); at != words.npos; at = words.find(wanted, at + 1)) {
    const std::size_t end = at + wanted.size();
    if ((at == 0 || is_space(words[at - 1])) && (end == words.size() || is_space(words[end]))) {
      return true;
    }
  }
  return false;
}

}  // namespace doctor::knowledge
