#include "knowledge/command_words.hpp"

#include "knowledge/table.hpp"

namespace doctor::knowledge {

BOOST_DEFINE_ENUM_CLASS(WordKind, own_bug, gpu_word, no_logs)

struct WordRow {
  WordKind kind = WordKind::own_bug;
  Strings words;
};
BOOST_DESCRIBE_STRUCT(WordRow, (), (kind, words))

namespace {

const Strings& words_of_kind(WordKind kind) {
  return row_with(rows_of<WordRow>("command-words"), &WordRow::kind, kind)->words;
}

bool has_word_of(WordKind kind, std::string_view text) {
  return std::ranges::any_of(words_of_kind(kind),
                             [&](const std::string& word) { return contains(text, word); });
}

}  // namespace

bool is_own_bug(std::string_view exception) {
  return has(words_of_kind(WordKind::own_bug), exception);
}

bool has_gpu_word(std::string_view text) {
  return has_word_of(WordKind::gpu_word, lowercase(text));
}

bool rules_out_logs(std::string_view command) { return has_word_of(WordKind::no_logs, command); }

}  // namespace doctor::knowledge
