#include "knowledge/credentials.hpp"

#include <algorithm>
#include <optional>

#include "knowledge/credential_words.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::knowledge {
namespace {

// A shorter one would be found in ordinary words.
constexpr std::size_t shortest_known_secret = 8;
// How far one search looks ahead, so that the time grows only with the text's length.
constexpr std::size_t secret_reach = 4096;

bool is_token_char(char c) { return is_word_char(c) || c == '-'; }

/// Finds the parts of a text that are credentials. Every view here points into that text.
class CredentialFinder {
 public:
  explicit CredentialFinder(std::string_view text) : text_(text) {
    while (at_ < text_.size()) read_next();
  }

  /// In order. They do not overlap.
  const std::vector<std::string_view>& found() const { return found_; }

 private:
  std::size_t end_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data()) + part.size();
  }
  std::string_view from(std::size_t at) const {
    return text_.substr(std::min(at, text_.size()), secret_reach);
  }
  std::size_t past(std::size_t at, std::string_view characters) const {
    return at + std::min(from(at).find_first_not_of(characters), from(at).size());
  }
  std::string_view up_to(std::size_t at, std::string_view ends) const {
    return from(at).substr(0, from(at).find_first_of(ends));
  }
  std::string_view token_at(std::size_t at) const {
    const std::string_view rest = text_.substr(std::min(at, text_.size()));
    return {rest.begin(), std::ranges::find_if_not(rest, is_token_char)};
  }
  char char_before(std::size_t at) const { return at == 0 ? ' ' : text_[at - 1]; }

  void hide(std::string_view secret) {
    if (secret.empty() || secret.starts_with("[secret")) return;
    // It has run out of reach, and goes on to the next space.
    if (secret.size() >= secret_reach / 2) {
      const std::size_t begin = end_of(secret) - secret.size();
      secret = text_.substr(begin, text_.find_first_of(" \n", end_of(secret)) - begin);
    }
    found_.push_back(secret);
    at_ = end_of(secret);
  }

  void read_next() {
    const char c = text_[at_];
    if (c == '\n') options_ = nullptr;
    if (is_space(c) || contains("'\"=", c)) in_path_ = false;
    if (is_space(c) || contains("'\"", c)) url_ = {};
    // A slash that starts a word may start a Windows option.
    if (contains("/\\", c) && !is_space(char_before(at_))) in_path_ = true;
    if (c == '[' && from(at_).starts_with(secret_mark)) {
      at_ += secret_mark.size();
    } else if (c == '\x1b') {
      at_ += terminal_sequence_length(text_.substr(at_));
    } else if (c == '\\' && starts_with_any(from(at_), {"\\n", "\\t"})) {
      at_ += 2;
      in_path_ = false;
    } else if (is_token_char(c)) {
      read_word();
    } else {
      ++at_;
    }
  }

  void read_word() {
    const std::size_t begin = at_;
    const std::string_view word = token_at(begin);
    at_ += word.size();
    const std::size_t known = found_.size();
    for (const auto look : {&CredentialFinder::find_key_block, &CredentialFinder::find_in_url,
                            &CredentialFinder::find_token, &CredentialFinder::find_after_option,
                            &CredentialFinder::find_after_name, &CredentialFinder::find_login}) {
      if (found_.size() == known) (this->*look)(word, begin);
    }
  }

  void find_key_block(std::string_view word, std::size_t) {
    if (word != "-----BEGIN" || !contains(up_to(at_, "-\n"), "PRIVATE KEY")) return;
    const std::size_t body = past(end_of(up_to(at_, "-")), "- \r\n");
    hide(trim(before(text_.substr(body), "-----END")));
  }

  void find_in_url(std::string_view word, std::size_t begin) {
    if (from(at_).starts_with("://") && word != "file") {
      url_ = up_to(at_ + 3, " \t\r\n\"'<>");
      return find_user_in_url(word);
    }
    // A URL that is a parameter of another.
    if (from(at_).starts_with("%3A%2F%2F")) {
      const std::string_view authority = before(up_to(at_ + 9, " \t\r\n\"'&"), "%2F");
      if (contains(authority, "%40")) return hide(authority.substr(0, authority.rfind("%40")));
    }
    // conda has its token there. Forums have a topic's title.
    if (word == "t" && char_before(begin) == '/' && from(at_).starts_with('/')) {
      const std::string_view token = token_at(at_ + 1);
      const bool is_forum = starts_with_any(url_, {"forum", "discuss", "discourse", "community"});
      if ((!url_.empty() && !is_forum) || looks_random(token, 12)) return hide(token);
    }
    if (url_.empty()) return;
    for (const std::string& start : credential_words(CredentialWord::url_path)) {
      const std::string_view rest = from(begin - static_cast<std::size_t>(start[0] == '/'));
      if (rest.starts_with(start)) {
        return hide(up_to(end_of(rest.substr(0, start.size())), " \"'\n"));
      }
    }
  }

  void find_user_in_url(std::string_view scheme) {
    const std::string_view url = before(url_, "@sha256:");
    const std::string_view authority = url.substr(0, url.find_first_of("/?#"));
    const std::string_view port = after(authority, ":");
    // What follows the colon is no port, so it is a password with a slash in it.
    const bool has_port = all_digits(port) && port.size() <= 5 && !scheme.starts_with("s3");
    const bool runs_on = contains(before(authority, "@"), ':') && !has_port;
    const auto at_sign = (runs_on ? before(url, ",") : authority).rfind('@');
    if (at_sign != url.npos) hide(url.substr(0, at_sign));
  }

  void find_token(std::string_view word, std::size_t begin) {
    for (const CredentialWord kind : {CredentialWord::token_start, CredentialWord::random_after}) {
      for (const std::string& start : credential_words(kind)) {
        if (word[0] != start[0] || !from(begin).starts_with(start)) continue;
        std::string_view rest = token_at(begin + start.size());
        // Such tokens have several parts.
        while ((start.back() == '.' || start == "eyJ") && from(end_of(rest)).starts_with('.') &&
               !token_at(end_of(rest) + 1).empty()) {
          rest = {rest.data(), rest.size() + 1 + token_at(end_of(rest) + 1).size()};
        }
        const std::string_view token = text_.substr(begin, end_of(rest) - begin);
        const bool is_sure = kind == CredentialWord::token_start && rest.size() >= 8;
        // Folders have longer names than most other words.
        const bool is_folder = url_.empty() && char_before(begin) == '/';
        if (is_sure || looks_random(rest, is_folder ? 20 : 12)) return hide(token);
      }
    }
  }

  /// Without its quotes.
  std::string_view value_at(std::size_t at) const {
    if (starts_with_any(from(at), {"b'", "u'", "b\""})) ++at;
    std::string_view quote = from(at).substr(0, past(at, "\\") - at + 1);
    if (from(at).starts_with("&quot;")) quote = "&quot;";
    if (from(at).starts_with("%22")) quote = "%22";
    if (!quote.empty() && contains_any(quote, {"\"", "'", "&quot;", "%22"})) {
      at += quote.size();
      const std::string_view line = up_to(at, "\n");
      auto end = line.find(quote);
      while (end != line.npos && end > 0 && line[end - 1] == '\\') end = line.find(quote, end + 1);
      if (end != line.npos) return line.substr(0, end);
    }
    return bare_value_at(at);
  }

  std::string_view bare_value_at(std::size_t at) const {
    std::string_view value = up_to(at, in_path_ && url_.empty() ? " \t\r\n\"'/:" : " \t\r\n\"'");
    value = before(before(value, "\\n"), "</");
    // The next pair of a query or a connection string.
    for (auto end = value.find_first_of("&;,"); end != value.npos;
         end = value.find_first_of("&;,", end + 1)) {
      const std::string_view name = token_at(at + end + 1);
      if (!name.empty() && from(end_of(name)).starts_with('=')) value = value.substr(0, end);
    }
    if (value.starts_with(secret_mark)) return value;
    return value.substr(0, value.find_last_not_of("\\,;)]}") + 1);
  }

  /// On a command line, or in a list of arguments. Empty where there is none.
  std::string_view next_argument() const {
    std::size_t at = past(at_, "\\\"'");
    const bool is_list = from(at).starts_with(',');
    if (at > at_ && !is_list && !starts_with_any(from(at), {" '", " \""})) return {};
    if (!is_list && !starts_with_any(from(at), {" ", "\t"})) return {};
    if (is_list && at == at_) return {};
    at = past(at + 1, is_list ? " \t\r\n" : " \t");
    const std::string_view value = value_at(at);
    return value.starts_with('-') && !looks_random(value, 12) ? std::string_view() : value;
  }

  void hide_unless_harmless(std::string_view value) {
    if (!is_harmless_value(value)) hide(value);
  }

  bool is_piped_into_login() const {
    const std::string_view reader = after(up_to(at_, "\n"), "|");
    return std::ranges::any_of(credential_words(CredentialWord::reads_secret),
                               [&](const std::string& sign) { return contains(reader, sign); });
  }

  void find_after_option(std::string_view word, std::size_t begin) {
    for (std::size_t i = 1; options_ != nullptr && i < options_->size(); ++i) {
      const std::string& option = (*options_)[i];
      if (word == option && from(at_).starts_with('=')) return hide(value_at(at_ + 1));
      if (word == option) return hide_unless_harmless(next_argument());
      // As in -pPASSWORD.
      if (option.size() == 2 && word.starts_with(option)) return hide(value_at(begin + 2));
    }
    if (is_one_of(word, {"-u", "--user"})) {
      const std::string_view password = after(next_argument(), ":");
      if (!all_digits(password) && !password.starts_with('$')) hide(password);
    }
    if (word == "echo" && is_piped_into_login()) {
      if (from(at_).starts_with(" -n ")) at_ += 3;
      hide_unless_harmless(next_argument());
    }
    for (const CredentialRow& row : credential_rows()) {
      if (row.kind == CredentialWord::program && row.words.front() == word) options_ = &row.words;
    }
  }

  /// Where the value starts, after "=", ": " and the like; 0 where none of them follows.
  std::size_t after_separator(std::size_t name_begin) const {
    std::size_t at = past(at_, "\\\"']");
    if (from(at).starts_with("&quot;")) at += 6;
    if (from(at).starts_with("%22")) at += 3;
    at = past(at, " \t");
    if (starts_with_any(from(at), {"==", "::"})) return 0;
    // A table of settings: "api_key ........ X".
    if (at > at_ && from(at).starts_with("....")) return past(at, ". ");
    // A variable in Kubernetes: "name: TOKEN", and then "value: X".
    if (const std::string_view next = token_at(past(at, ", \t\r\n\\\"'")); next == "value") {
      const std::size_t colon = past(end_of(next), "\\\"'");
      if (from(colon).starts_with(':')) return past(colon + 1, " ");
    }
    // A list of folders, or a message about a file.
    const bool names_file =
        in_path_ || (char_before(name_begin) == '/' && starts_with_any(from(at), {":/", ": "}));
    if (from(at).starts_with(':') && names_file) return 0;
    if (char_before(name_begin) == '<' && from(at).starts_with('>')) return at + 1;
    for (const std::string_view separator : {"=>", ":=", "=", ":", "%3D", "%3A"}) {
      if (!from(at).starts_with(separator)) continue;
      // After a tight '=', a space ends an empty value.
      if (separator == "=" && at == at_) return at + 1;
      at = past(at + separator.size(), " \t");
      return separator == ":" ? past_type(at) : at;
    }
    return 0;
  }

  /// As in Python's "token: Optional[str] = X".
  std::size_t past_type(std::size_t at) const {
    const std::string_view type = up_to(at, "=\n\"'(");
    const bool is_type = from(end_of(type)).starts_with('=') && type.size() < 40 &&
                         contains_any(type, {"str", "Str", "bytes", "Any"}) &&
                         !looks_random(type, 6);
    return is_type ? past(end_of(type) + 1, " ") : at;
  }

  /// The texts in quotes of a call, a tuple or a list that starts here, but for keys and names.
  std::optional<std::vector<std::string_view>> literals_at(std::size_t at) const {
    while (at < text_.size() && (is_word_char(text_[at]) || text_[at] == '.')) ++at;
    if (!starts_with_any(from(at), {"(", "[", "{"})) return std::nullopt;
    std::optional<std::vector<std::string_view>> literals;
    const std::size_t end = end_of(from(at));
    for (int depth = 0; at < end && text_[at] != '\n'; ++at) {
      depth += static_cast<int>(contains("([{", text_[at]));
      depth -= static_cast<int>(contains(")]}", text_[at]));
      if (depth == 0) break;
      if (!starts_with_any(from(at), {"'", "\"", "\\\""})) continue;
      const std::string_view literal = value_at(at);
      at = std::max(at, past(end_of(literal), "\\"));
      if (!literals) literals.emplace();
      const bool is_name =
          from(at + 1).starts_with(':') || (name_of_secret(literal) != NameOfSecret::no &&
                                            !looks_random(literal, 8) && contains(literal, '_'));
      if (!is_name) literals->push_back(literal);
    }
    return literals;
  }

  /// Returns whether there were any.
  bool hide_literals(std::size_t at, bool is_sure) {
    const auto literals = literals_at(at);
    if (!literals) return false;
    for (const std::string_view literal : *literals) {
      if (is_sure || looks_random(literal, shortest_known_secret)) hide_unless_harmless(literal);
    }
    return true;
  }

  /// As in "password: two words X", and in a list of keys.
  void hide_random_words_behind() {
    std::size_t at = at_;
    for (int words = 0; words < 3 && starts_with_any(from(at), {" ", ", "}); ++words) {
      const std::string_view word = token_at(past(at, ", "));
      at = end_of(word);
      if (word.empty() || word[0] == '-' || starts_with_any(from(at), {"=", "/", ":"})) return;
      if (looks_random(word, 12)) hide(word);
    }
  }

  void hide_value(std::string_view value) {
    if (is_harmless_value(value)) return;
    hide(value);
    hide_random_words_behind();
  }

  void find_after_name(std::string_view word, std::size_t begin) {
    const NameOfSecret name = name_of_secret(word);
    const bool is_bearer = lowercase(word) == "bearer";
    const bool in_query = !url_.empty() && contains("?&", char_before(begin));
    if (name == NameOfSecret::no && !is_bearer && !in_query) return;
    const std::size_t at = after_separator(begin);
    if (name != NameOfSecret::no && from(at_).starts_with('(') && hide_literals(at_, false)) return;
    if (at == 0) return find_after_space(word, begin, name == NameOfSecret::yes || is_bearer);
    if (name == NameOfSecret::header) return hide_header(at, contains(lowercase(word), "cookie"));
    const bool is_tight = text_[at_] == '=' || contains(".", char_before(begin));
    const bool is_sure =
        name == NameOfSecret::yes || is_bearer || (name == NameOfSecret::maybe && is_tight);
    if (hide_literals(at, is_sure)) return;
    std::string_view value = value_at(at);
    if (is_scheme(value) && from(end_of(value)).starts_with(' ')) {
      value = bare_value_at(end_of(value) + 1);
    }
    if (is_sure || looks_random(value, shortest_known_secret)) hide_value(value);
  }

  void find_after_space(std::string_view word, std::size_t begin, bool is_sure) {
    if (in_path_) return;
    const std::string_view next = next_argument();
    const bool is_in_table = next == "|";
    const bool is_listed = contains("'\"", char_before(begin));
    const bool is_option = word.starts_with("--") || (word.starts_with('-') && is_sure);
    const bool is_setting = is_sure && !is_in_table && (is_listed || contains(word, '_'));
    if (is_option || word == "Bearer" || (is_setting && !std::ranges::all_of(next, is_letter))) {
      return hide_value(next);
    }
    // As in "password X", "| token | X |" and "wrong API key provided: X".
    std::size_t at = at_;
    for (int words = 0; words < 3 && starts_with_any(from(at), {" ", ": "}); ++words) {
      const std::string_view value = value_at(past(at, ": |"));
      const bool is_symbol = starts_with_any(value, {"_Z", "0x"});
      if (!is_symbol && looks_random(value, is_sure && words == 0 ? 6 : 16)) {
        return hide_unless_harmless(value);
      }
      at = end_of(token_at(past(at, ": |")));
    }
  }

  static bool is_scheme(std::string_view word) {
    return has(credential_words(CredentialWord::scheme), lowercase(word));
  }

  void hide_header(std::size_t at, bool is_cookie) {
    at = past(at, "[\\\"'");
    if (from(at).starts_with("secret]")) return;
    bool has_scheme = is_cookie;
    if (is_scheme(token_at(at)) && from(end_of(token_at(at))).starts_with(' ')) {
      at = past(end_of(token_at(at)), " ");
      has_scheme = true;
    }
    std::size_t end = at;
    // A list goes on after ',' and ';'. A first word that is not known may be a scheme.
    for (bool goes_on = true; goes_on && end - at < secret_reach;) {
      const std::size_t start = past(end, " ");
      end = end_of(up_to(start, " \t\r\n\"'"));
      const bool has_quoted_part =
          char_before(end) == '=' && from(end).starts_with('"') && !token_at(end + 1).empty();
      if (has_quoted_part) end = past(std::min(end_of(value_at(end)) + 1, text_.size()), ",;");
      goes_on = end > start && from(end).starts_with(' ') &&
                (!std::exchange(has_scheme, true) || contains(",;", char_before(end)));
    }
    hide(trim(text_.substr(at, end - at), " \\"));
  }

  // "name:password@host", as a proxy or a database is written without a scheme.
  void find_login(std::string_view, std::size_t begin) {
    if (!from(at_).starts_with(':') || !contains(" \n=\"'(", char_before(begin))) return;
    const std::string_view rest = up_to(at_ + 1, " \t\r\n\"'/");
    const auto at_sign = rest.rfind('@');
    if (at_sign == rest.npos || rest.starts_with(':')) return;
    const std::string_view host = rest.substr(at_sign + 1);
    if (!host.starts_with("sha256:") && !contains(host, '_') && contains_any(host, {".", ":"})) {
      hide(rest.substr(0, at_sign));
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  bool in_path_ = false;
  std::string_view url_;              ///< After its scheme, while `at_` is in it.
  const Strings* options_ = nullptr;  ///< The row of the last program on this line.
  std::vector<std::string_view> found_;
};

}  // namespace

std::string without_credentials(std::string_view text, const Strings& known) {
  std::string rest(text);
  for (const std::string& secret : known) {
    if (contains(rest, secret)) rest = replace_all(rest, secret, secret_mark);
  }
  std::string result;
  std::size_t kept_from = 0;
  const CredentialFinder finder(rest);
  for (const std::string_view secret : finder.found()) {
    const auto start = static_cast<std::size_t>(secret.data() - rest.data());
    result.append(rest, kept_from, start - kept_from).append(secret_mark);
    kept_from = start + secret.size();
  }
  return result.append(rest, kept_from);
}

Strings credentials_in(std::string_view text) {
  Strings secrets;
  const CredentialFinder finder(text);
  for (const std::string_view secret : finder.found()) {
    if (looks_random(secret, shortest_known_secret)) secrets.emplace_back(secret);
  }
  return secrets;
}

Strings credentials_given(const std::map<std::string, std::string>& variables,
                          const Strings& arguments) {
  Strings secrets = credentials_in(join(arguments, " "));
  for (const auto& [name, value] : variables) {
    if (name_of_secret(name) < NameOfSecret::yes) {
      append(secrets, credentials_in(value));
    } else if (value.size() >= shortest_known_secret && !is_harmless_value(value)) {
      secrets.push_back(value);
    }
  }
  return secrets;
}

}  // namespace doctor::knowledge
