#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace doctor::fleet {

/// A value whose strings lie in the text it came from. One that is not there reads as null.
struct JsonView {
  std::string_view key;
  std::optional<std::string_view> text;
  std::optional<double> number;
  std::optional<bool> flag;
  std::size_t descendants = 0;

  /// All values in one list, each followed by those inside it: a list for each would be most of the
  /// work. Refer to them only in place. Overwrites the text, and throws InputError.
  static std::vector<JsonView> parse(std::string& json);
  std::vector<std::reference_wrapper<const JsonView>> elements() const;
  const JsonView& operator[](std::string_view name) const;
};

}  // namespace doctor::fleet
