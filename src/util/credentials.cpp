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

// How much of `rest` lies between a secret's name and its value; 0 where no value follows.
std::size_t separator_length(std::string_view name, std::string_view rest) {
  const auto skip = [&](std::size_t from, std::string_view characters) {
    return std::min(rest.find_first_not_of(characters, from), rest.size());
  };
  std::size_t at = skip(0, "\"' ");
  const bool assigned = at < rest.size() && (rest[at] == '=' || rest[at] == ':');
  if (!assigned) return name.starts_with("--") || name == "Bearer" ? skip(0, " ") : 0;
  at = skip(at + 1, " ");
  for (const std::string_view scheme : {"Bearer ", "Basic ", "Token ", "token "}) {
    if (rest.substr(at).starts_with(scheme)) at += scheme.size();
  }
  return at;
}

// Copies the quote that opens a value, and drops the value.
void hide_value(std::string_view& text, std::string& result) {
  const bool quoted = text.starts_with('"') || text.starts_with('\'');
  const std::string_view ends = quoted ? text.substr(0, 1) : " \t\r\n&\"'";
  if (quoted) result += text[0];
  text.remove_prefix(quoted ? 1 : 0);
  const std::size_t length = std::min(text.find_first_of(ends), text.size());
  if (length > 0) result += secret_mark;
  text.remove_prefix(length);
}

}  // namespace

std::string without_credentials(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("://")) {
      const std::string_view authority =
          text.substr(3, std::min(text.find_first_of("/ \t\r\n\"'", 3), text.size()) - 3);
      const auto at_sign = authority.rfind('@');
      result.append("://").append(at_sign != std::string_view::npos ? secret_mark : "");
      text.remove_prefix(3 + (at_sign != std::string_view::npos ? at_sign : 0));
      continue;
    }
    const auto length = static_cast<std::size_t>(
        std::find_if_not(text.begin(), text.end(), is_token_char) - text.begin());
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(word.size());
    if (has_form_of_token(word)) {
      result += secret_mark;
      // A JSON web token has three parts.
      while (word.starts_with("eyJ") && !text.empty() && (is_token_char(text[0]) || text[0] == '.'))
        text.remove_prefix(1);
      continue;
    }
    result += word;
    const std::size_t separator =
        length > 0 && (names_a_secret(word) || word == "Bearer") ? separator_length(word, text) : 0;
    if (separator == 0) continue;
    result += text.substr(0, separator);
    text.remove_prefix(separator);
    hide_value(text, result);
  }
  return result;
}

}  // namespace doctor
