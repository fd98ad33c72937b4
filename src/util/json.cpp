#include "util/json.hpp"

#include <array>

#include "util/over_limit.hpp"

namespace doctor {
namespace {

thread_local int writers_with_defaults = 0;

// Before parsing, because copying a deep tree is recursive. And an object keeps its keys in order,
// so it takes quadratic time to fill. The parser's own callback is quadratic on long lists.
void refuse_outsize_shape(std::string_view text) {
  constexpr int most_keys = 2000;
  std::array<int, deepest_nesting + 2> keys{};
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') ++i;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == ']' || c == '}') {
      keys.at(depth) = 0;
      if (depth > 0) --depth;
    } else if (c == ':') {
      if (++keys.at(depth) <= most_keys) continue;
      throw OverLimit(
          formatted("an object in its JSON has more than the limit of {} fields", most_keys));
    } else if (c == '[' || c == '{') {
      if (++depth <= deepest_nesting) continue;
      throw OverLimit(
          formatted("its JSON is nested deeper than the limit of {} levels", deepest_nesting));
    }
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  refuse_outsize_shape(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = after(error.what(), "] ");
    if (contains_any(what, {"unexpected end of input", "missing closing quote"})) {
      throw InputError("its JSON is cut short (truncated)");
    }
    throw InputError("it is not valid JSON: " + shortened(before(what, "; last read"), 200));
  }
}

std::string json_text(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', true, Json::error_handler_t::replace);
}

Json with_strings(Json json, std::string (*rewrite)(std::string_view)) {
  if (json.is_string()) return rewrite(json.get_ref<const std::string&>());
  if (json.is_structured()) {
    for (Json& element : json) element = with_strings(std::move(element), rewrite);
  }
  return json;
}

void expect_type(const Json& json, bool is_right, std::string_view wanted) {
  if (!is_right) throw InputError(formatted("expected {}, found {}", wanted, json.type_name()));
}

WithDefaults::WithDefaults() { ++writers_with_defaults; }

WithDefaults::~WithDefaults() { --writers_with_defaults; }

bool WithDefaults::is_on() { return writers_with_defaults > 0; }

namespace json_detail {

void append(Json& list, Json&& element) { list.push_back(std::move(element)); }

void set_unless_null(Json& object, const char* name, Json&& member) {
  if (!member.is_null()) object[name] = std::move(member);
}

void erase_members_like(Json& object, const Json& defaults) {
  for (const auto& member : defaults.items()) {
    if (object.value(member.key(), Json()) == member.value()) object.erase(member.key());
  }
}

void read_member(const Json& object, const char* name, void* value, Reader read) {
  expect_type(object, object.is_object(), "an object");
  try {
    if (const auto member = object.find(name); member != object.end()) read(*member, value);
  } catch (const InputError& error) {
    throw InputError(formatted("{}: {}", name, error.what()));
  }
}

const std::string& text_of(const Json& json) {
  expect_type(json, json.is_string(), "text");
  return json.get_ref<const std::string&>();
}

const Json::array_t& elements_of(const Json& json) {
  expect_type(json, json.is_array(), "a list");
  return json.get_ref<const Json::array_t&>();
}

void refuse_text(const std::string& text) {
  throw InputError(formatted("\"{}\" is not a valid value", text.substr(0, 60)));
}

}  // namespace json_detail
}  // namespace doctor
