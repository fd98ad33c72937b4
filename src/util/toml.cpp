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

namespace doctor {

void refuse_line(std::size_t line, std::string_view what) {
  throw InputError(formatted("line {}: {}", line, what));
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
    refuse_line(key.source().begin.line,
                formatted("unknown key '{}'{}", key.str(), suggestion(key.str(), known)));
  }
}

toml::table parse_toml(std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse_line(error.source().begin.line, error.description());
  }
}

}  // namespace doctor
