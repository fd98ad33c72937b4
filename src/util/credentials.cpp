#include "util/credentials.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace doctor {
namespace {

constexpr std::string_view secret_mark = "[secret]";

bool is_token_char(char c) { return is_word_char(c) || c == '-'; }

bool names_a_secret(std::string_view name) {
  const std::string lower = replace_all(lowercase(name), "-", "_");
  for (const std::string_view ending :
       {"token", "secret", "password", "passwd", "passphrase", "_pass", "_pwd", "_key", "apikey",
        "credential", "credentials", "authorization", "_auth", "cookie", "signature"}) {
    if (lower.ends_with(ending)) return true;
  }
  return is_one_of(lower, {"sig", "auth", "pass"}) ||
         contains_any(lower, {"secret_", "password_", "key_id"});
}

bool has_form_of_token(std::string_view word) {
  constexpr std::size_t shortest_token = 16;
  return word.size() >= shortest_token &&
         starts_with_any(word, {"hf_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-",
                                "sk-", "sk_live_", "pypi-", "xoxb-", "xoxp-", "AKIA", "ASIA",
                                "AIza", "nvapi-", "eyJ", "npm_", "dckr_pat_"});
}

// Removes the first `length` characters, or all where there are fewer, and returns them.
std::string_view take(std::string_view& text, std::size_t length) {
  const std::string_view start = text.substr(0, length);
  text.remove_prefix(start.size());
  return start;
}

// How much of `rest` lies between a secret's name and its value; 0 where no value follows.
std::size_t separator_length(std::string_view name, std::string_view rest) {
  const auto skip = [&](std::size_t from, std::string_view characters) {
    return std::min(rest.find_first_not_of(characters, from), rest.size());
  };
  std::size_t at = skip(0, "\"' ");
  if (!starts_with_any(rest.substr(at), {"=", ":"})) {
    return name.starts_with("--") || name == "Bearer" ? skip(0, " ") : 0;
  }
  at = skip(at + 1, " ");
  for (const std::string_view scheme : {"Bearer ", "Basic ", "Token ", "token "}) {
    if (rest.substr(at).starts_with(scheme)) at += scheme.size();
  }
  return at;
}

// Each of these moves the start of the text to the result, without the secret in it.
void hide_value(std::string_view& text, std::string& result) {
  std::string_view ends = " \t\r\n&\"'";
  if (starts_with_any(text, {"\"", "'"})) {
    ends = take(text, 1);
    result += ends;
  }
  if (!take(text, text.find_first_of(ends)).empty()) result += secret_mark;
}

void hide_user_in_url(std::string_view& text, std::string& result) {
  result += take(text, 3);
  const auto at_sign = text.substr(0, text.find_first_of("/ \t\r\n\"'")).rfind('@');
  if (at_sign == text.npos) return;
  take(text, at_sign);
  result += secret_mark;
}

void hide_in_word(std::string_view& text, std::string& result) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_token_char));
  take(text, word.size());
  if (has_form_of_token(word)) {
    result += secret_mark;
    if (!word.starts_with("eyJ")) return;
    // A JSON web token has three parts.
    while (!text.empty() && (is_token_char(text[0]) || text[0] == '.')) take(text, 1);
    return;
  }
  result += word;
  if (!names_a_secret(word) && word != "Bearer") return;
  const std::string_view separator = take(text, separator_length(word, text));
  result += separator;
  if (!separator.empty()) hide_value(text, result);
}

}  // namespace

std::string without_credentials(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("://")) {
      hide_user_in_url(text, result);
    } else if (is_token_char(text[0])) {
      hide_in_word(text, result);
    } else {
      result += take(text, 1);
    }
  }
  return result;
}

std::string without_secret_values(std::string text,
                                  const std::map<std::string, std::string>& variables) {
  // A shorter one would be found in ordinary words.
  constexpr std::size_t shortest_secret = 8;
  for (const auto& [name, value] : variables) {
    if (value.size() >= shortest_secret && names_a_secret(name)) {
      text = replace_all(text, value, secret_mark);
    }
  }
  return text;
}

}  // namespace doctor
