#include "knowledge/program_errors.hpp"

#include "knowledge/table.hpp"

namespace doctor::knowledge {

BOOST_DEFINE_ENUM_CLASS(WordKind, own_bug, gpu_word)

struct WordRow {
  WordKind kind = WordKind::own_bug;
  Strings words;
};
BOOST_DESCRIBE_STRUCT(WordRow, (), (kind, words))

namespace {

const Strings& words_of_kind(WordKind kind) {
  return row_with(rows_of<WordRow>("program-errors"), &WordRow::kind, kind)->words;
}

}  // namespace

bool is_own_bug(std::string_view exception) {
  return has(words_of_kind(WordKind::own_bug), exception);
}

bool has_gpu_word(std::string_view text) {
  const std::string lower = lowercase(text);
  return std::ranges::any_of(words_of_kind(WordKind::gpu_word),
                             [&](const std::string& word) { return contains(lower, word); });
}

}  // namespace doctor::knowledge
