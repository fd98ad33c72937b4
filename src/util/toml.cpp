// toml++ is compiled once, here.
#define TOML_IMPLEMENTATION
// It asserts what bad input such as "[=" makes false, and under NDEBUG it assumes it. With neither,
// it goes on to give a proper error.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include "util/toml_unicode.hpp"
// Only after that.
#include "util/toml.hpp"

#include "util/lists.hpp"
#include "util/over_limit.hpp"

namespace doctor {
namespace {

// The place of the last character of the string or comment that starts at `start`.
std::size_t end_of_toml_text(std::string_view text, std::size_t start) {
  const char quote = text[start];
  if (quote == '#') return std::min(text.find('\n', start), text.size()) - 1;
  const std::string three(3, quote);
  const std::string_view mark(three.data(), text.substr(start).starts_with(three) ? 3 : 1);
  for (std::size_t i = start + mark.size(); i < text.size(); ++i) {
    if (text[i] == '\\' && quote == '"') {
      ++i;
    } else if (text.substr(i).starts_with(mark)) {
      // A long string may end in quotes of its own.
      return mark.size() == 1 ? i : std::min(text.find_first_not_of(quote, i), text.size()) - 1;
    }
  }
  return text.size();
}

// toml++ calls itself for each part of a key, without a limit, and runs out of stack. Its time
// grows with the square of the number of tables.
void refuse_outsize_toml(std::string_view text) {
  constexpr std::size_t most_marks = 50000;
  std::size_t marks = 0;
  std::size_t brackets = 0;
  std::size_t key_parts = 1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '"':
      case '\'':
      case '#': i = end_of_toml_text(text, i); continue;
      case '=':
      case ',':
      case '\n': key_parts = 1; continue;
      case ']':
      case '}': brackets -= std::min<std::size_t>(brackets, 1); continue;
      case '[':
      case '{': ++brackets; break;
      case '.': ++key_parts; break;
      default: continue;
    }
    if (++marks > most_marks) {
      throw OverLimit(formatted("it has more than the limit of {} dots and brackets", most_marks));
    }
    if (brackets + key_parts <= deepest_nesting) continue;
    throw OverLimit(formatted("line {}: it is nested deeper than the limit of {} levels",
                              std::ranges::count(text.substr(0, i), '\n') + 1, deepest_nesting));
  }
}

}  // namespace

void refuse_line(std::size_t line, std::string_view what) {
  throw InputError(formatted("line {}: {}", line, shortened(what, 400)));
}

void refuse_value(const toml::node& node, std::string_view key, std::string_view wanted) {
  refuse_line(node.source().begin.line, formatted("{} takes {}", key, wanted));
}

const toml::node* find_known_key(const toml::table& table, const char* key, Strings& known) {
  return table.get(known.emplace_back(key));
}

void refuse_other_keys(const toml::table& table, const Strings& known) {
  for (const auto& [key, value] : table) {
    if (has(known, key.str())) continue;
    const std::string name = shortened(key.str(), 60);
    refuse_line(key.source().begin.line,
                formatted("unknown key '{}'{}", name, suggestion(name, known)));
  }
}

toml::table parse_toml(std::string_view text) {
  refuse_outsize_toml(text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse_line(error.source().begin.line, error.description());
  }
}

}  // namespace doctor
