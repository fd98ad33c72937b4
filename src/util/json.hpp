#pragma once

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "util/error.hpp"
#include "util/format.hpp"
#include "util/reflect.hpp"
#include "util/unicode.hpp"

/// JSON for any described struct. Unknown fields are ignored, and absent ones keep their defaults.
namespace doctor {

using Json = nlohmann::ordered_json;

/// Throws InputError for text that is not JSON, or whose shape is beyond the limits.
Json parse_json(std::string_view text);
/// Always ASCII, so that no terminal or code page can change it. What is not UTF-8 becomes U+FFFD.
std::string json_text(const Json& json, bool indented = false);
/// Passes each string through `rewrite`, such as `escape_bytes` for text that must keep every byte.
Json with_strings(Json json, std::string (*rewrite)(std::string_view));
/// Throws InputError unless `is_right`.
void expect_type(const Json& json, bool is_right, std::string_view wanted);

/// While one lives, this thread also writes the members that `omits_defaults` leaves out.
class WithDefaults {
 public:
  WithDefaults();
  WithDefaults(const WithDefaults&) = delete;
  WithDefaults& operator=(const WithDefaults&) = delete;
  ~WithDefaults();

  static bool is_on();
};

// The templates below are compiled for hundreds of types, so these do most of their work.
namespace json_detail {

using Reader = void (*)(const Json& json, void* value);

void append(Json& list, Json&& element);
void set_unless_null(Json& object, const char* name, Json&& member);
void erase_members_like(Json& object, const Json& defaults);
void read_member(const Json& object, const char* name, void* value, Reader read);
const std::string& text_of(const Json& json);
const Json::array_t& elements_of(const Json& json);
[[noreturn]] void refuse_text(const std::string& text);

}  // namespace json_detail

template <class T>
Json as_json(const T& value);

template <class T>
void write_member(Json& object, const char* name, const T& value) {
  json_detail::set_unless_null(object, name, as_json(value));
}

template <class T>
Json members_as_json(const T& value) {
  Json object(Json::value_t::object);
  for_each_field(value,
                 [&](const char* name, const auto& field) { write_member(object, name, field); });
  return object;
}

/// A struct of which a report holds many may declare `omits_defaults`, to keep tickets short.
template <class T>
Json as_json(const T& value) {
  if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (SavedAsText<T>) {
    return value.str();
  } else if constexpr (std::derived_from<T, std::string>) {
    return static_cast<const std::string&>(value);
  } else if constexpr (std::floating_point<T>) {
    return std::isfinite(value) ? value : 0.0;
  } else if constexpr (is_a<T, std::optional>) {
    return value ? as_json(*value) : Json();
  } else if constexpr (is_a<T, std::vector>) {
    Json list(Json::value_t::array);
    for (const auto& element : value) json_detail::append(list, as_json(element));
    return list;
  } else if constexpr (is_a<T, std::map>) {
    Json object(Json::value_t::object);
    for (const auto& [key, element] : value) object[key] = as_json(element);
    return object;
  } else if constexpr (Described<T>) {
    Json object = members_as_json(value);
    if constexpr (requires { T::omits_defaults; }) {
      if (WithDefaults::is_on()) return object;
      static const Json defaults = members_as_json(T{});
      json_detail::erase_members_like(object, defaults);
    }
    return object;
  } else {
    return value;
  }
}

template <class T>
void read_json(const Json& json, T& value);

/// Throws InputError, which names the path to the field.
template <class T>
void read_member(const Json& object, const char* name, T& value) {
  json_detail::read_member(object, name, &value, [](const Json& json, void* target) {
    read_json(json, *static_cast<T*>(target));
  });
}

template <class T>
void read_json(const Json& json, T& value) {
  if constexpr (NamedEnum<T> || SavedAsText<T> || std::derived_from<T, std::string>) {
    const std::string& text = json_detail::text_of(json);
    if constexpr (NamedEnum<T>) {
      value = enum_from_report<T>(text);
    } else if constexpr (SavedAsText<T>) {
      const std::optional<T> parsed = T::parse(text);
      if (!parsed) json_detail::refuse_text(text);
      value = *parsed;
    } else {
      value = text;
    }
  } else if constexpr (std::same_as<T, bool>) {
    expect_type(json, json.is_boolean(), "true or false");
    value = json.get<bool>();
  } else if constexpr (std::floating_point<T>) {
    expect_type(json, json.is_number(), "a number");
    value = json.get<T>();
  } else if constexpr (std::integral<T>) {
    // Tools that pass JSON through doubles write 3 as 3.0.
    const bool fits = json.is_number_float() && std::abs(json.get<double>()) < 9e18;
    expect_type(json, json.is_number_integer() || fits, "a whole number");
    value = static_cast<T>(json.get<std::int64_t>());
  } else if constexpr (is_a<T, std::optional>) {
    if (!json.is_null()) read_json(json, value.emplace());
  } else if constexpr (is_a<T, std::vector>) {
    value.clear();
    for (const Json& element : json_detail::elements_of(json)) {
      read_json(element, value.emplace_back());
    }
  } else if constexpr (is_a<T, std::map>) {
    expect_type(json, json.is_object(), "an object");
    for (const auto& item : json.items()) read_json(item.value(), value[item.key()]);
  } else {
    for_each_field(value, [&](const char* name, auto& field) { read_member(json, name, field); });
  }
}

/// One line, which keeps every byte of every string.
template <class T>
std::string encode(const T& value) {
  return json_text(with_strings(as_json(value), escape_bytes));
}

template <class T>
T decode(std::string_view text) {
  T value;
  read_json(with_strings(parse_json(text), unescape_bytes), value);
  return value;
}

}  // namespace doctor
