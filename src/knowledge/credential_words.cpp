#include "knowledge/credential_words.hpp"

#include "knowledge/table.hpp"
#include "util/path.hpp"

namespace doctor::knowledge {
namespace {

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }

// "-DMY_apiKey2" has my, api and key.
Strings words_in_name(std::string_view name) {
  if (name.starts_with("-D")) name.remove_prefix(2);
  Strings words;
  char last = 0;
  for (const char c : name) {
    if (is_letter(c)) {
      if (!is_letter(last) || (is_small_letter(last) && is_capital(c))) words.emplace_back();
      words.back() += to_lower(c);
    }
    last = c;
  }
  return words;
}

bool is_random_run(std::string_view run) {
  constexpr std::size_t longer_than_any_word = 30;
  const auto capitals = std::ranges::count_if(run, is_capital);
  const auto small = std::ranges::count_if(run, is_small_letter);
  const auto letters = capitals + small;
  // A word in camel case has fewer capitals.
  const bool has_mixed_case = 4 * capitals > letters && 4 * small > letters;
  return run.size() >= longer_than_any_word || has_mixed_case ||
         (letters > 0 && letters < std::ssize(run));
}

}  // namespace

std::span<const CredentialRow> credential_rows() { return rows_of<CredentialRow>("credentials"); }

const Strings& credential_words(CredentialWord kind) {
  return row_with(credential_rows(), &CredentialRow::kind, kind)->words;
}

NameOfSecret name_of_secret(std::string_view name) {
  const Strings words = words_in_name(name);
  const std::string whole = join(words, "");
  const auto ends_as = [&](CredentialWord kind) {
    return std::ranges::any_of(credential_words(kind),
                               [&](const std::string& ending) { return whole.ends_with(ending); });
  };
  if (words.empty() || ends_as(CredentialWord::no_secret)) return NameOfSecret::no;
  if (ends_as(CredentialWord::header)) return NameOfSecret::header;
  const Strings& parts = credential_words(CredentialWord::name_part);
  if (ends_as(CredentialWord::name_ending) ||
      std::ranges::find_first_of(words, parts) != words.end()) {
    return NameOfSecret::yes;
  }
  if (!has(credential_words(CredentialWord::last_part), words.back())) return NameOfSecret::no;
  return words.size() > 1 ? NameOfSecret::yes : NameOfSecret::maybe;
}

bool looks_random(std::string_view text, std::size_t shortest_run) {
  while (!text.empty()) {
    const std::string_view run(text.begin(), std::ranges::find_if_not(text, is_alphanumeric));
    if (run.size() >= shortest_run && is_random_run(run)) return true;
    text.remove_prefix(std::min(run.size() + 1, text.size()));
  }
  return false;
}

bool is_harmless_value(std::string_view value) {
  const bool is_path = (path::is_absolute(value) || starts_with_any(value, {"./", "../", "~/"})) &&
                       contains_any(value.substr(1), {"/", "\\"}) && !looks_random(value, 12);
  const bool is_reference = value.size() > 1 && value[0] == '$' &&
                            (is_capital(value[1]) || contains("{(", value[1])) &&
                            std::ranges::none_of(value, is_small_letter);
  // As in "first token: 0.3s".
  const bool is_duration = is_digit(value.empty() ? ' ' : value[0]) && value.size() < 10 &&
                           is_one_of(trim(value, "0123456789."), {"s", "ms"});
  return is_path || is_reference || is_duration || trim(value, "*.").empty() ||
         value.starts_with("[secret") ||
         has(credential_words(CredentialWord::harmless), lowercase(value));
}

}  // namespace doctor::knowledge
