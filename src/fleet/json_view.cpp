// The only file that includes RapidJSON: nlohmann/json is slower than jq, and a fleet has thousands
// of reports. Only its reader is used, as the document.h of its last release does not compile with
// g++ 14.
#include "fleet/json_view.hpp"

#include <rapidjson/reader.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "util/error.hpp"

namespace doctor::fleet {
namespace {

// RapidJSON names these functions.
struct TreeBuilder : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
  static constexpr std::size_t deepest = 64;
  std::vector<JsonView> values;
  std::vector<std::size_t> open;
  std::string_view key;

  bool add(JsonView value) {
    value.key = std::exchange(key, {});
    values.push_back(value);
    return true;
  }
  bool Null() { return add({}); }
  bool Bool(bool value) { return add({.flag = value}); }
  bool Double(double value) { return add({.number = value}); }
  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }
  bool String(const char* text, unsigned size, bool) {
    return add({.text = std::string_view(text, size)});
  }
  bool Key(const char* text, unsigned size, bool) {
    key = {text, size};
    return true;
  }
  bool StartObject() {
    open.push_back(values.size());
    return add({}) && open.size() <= deepest;
  }
  bool EndObject(unsigned) {
    values[open.back()].descendants = values.size() - open.back() - 1;
    open.pop_back();
    return true;
  }
  bool StartArray() { return StartObject(); }
  bool EndArray(unsigned count) { return EndObject(count); }
};

// Just past the value and all inside it, which is where its next sibling lies.
const JsonView* end_of(const JsonView* value) { return value + 1 + value->descendants; }

}  // namespace

std::vector<JsonView> JsonView::parse(std::string& json) {
  constexpr std::size_t usual_bytes_a_value = 10;
  TreeBuilder builder;
  builder.values.reserve(std::min<std::size_t>(json.size() / usual_bytes_a_value, 1U << 16));
  rapidjson::InsituStringStream stream(json.data());
  if (rapidjson::Reader().Parse<rapidjson::kParseInsituFlag>(stream, builder).IsError())
    throw InputError("its JSON is truncated or damaged");
  return std::move(builder.values);
}

std::vector<std::reference_wrapper<const JsonView>> JsonView::elements() const {
  std::vector<std::reference_wrapper<const JsonView>> inside;
  for (const JsonView* next = this + 1; next != end_of(this); next = end_of(next))
    inside.emplace_back(*next);
  return inside;
}

const JsonView& JsonView::operator[](std::string_view name) const {
  static const JsonView null;
  for (const JsonView* next = this + 1; next != end_of(this); next = end_of(next)) {
    if (next->key == name) return *next;
  }
  return null;
}

}  // namespace doctor::fleet
