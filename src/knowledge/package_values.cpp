#include "knowledge/package_values.hpp"

#include <algorithm>
#include <boost/regex.hpp>

namespace doctor::knowledge {

void set_cuda(PackageValues& values, Version cuda, const std::string& prefix) {
  values[prefix + "cuda"] = cuda.str();
  values[prefix + "cuda_major"] = std::to_string(cuda.major);
  values[prefix + "cuda_minor"] = std::to_string(cuda.minor);
}

std::optional<std::string> with_values(std::string_view text, const PackageValues& values) {
  std::string result(before(text, "{"));
  while (contains(text, "{")) {
    text = after(text, "{");
    const auto value = values.find(std::string(before(text, "}")));
    if (value == values.end()) return std::nullopt;
    text = after(text, "}");
    result += value->second;
    result += before(text, "{");
  }
  return result;
}

Strings each_with_values(const Strings& texts, const PackageValues& values) {
  Strings results;
  for (const std::string& text : texts) {
    if (const auto result = with_values(text, values)) results.push_back(*result);
  }
  return results;
}

bool fits_pattern(std::string_view name, std::string_view pattern) {
  if (!contains(pattern, "*")) return name == pattern;
  const std::string_view head = before(pattern, "*");
  return name.starts_with(head) && name.substr(head.size()).ends_with(after(pattern, "*"));
}

bool fits_any(std::string_view name, const Strings& patterns) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return fits_pattern(name, pattern); });
}

std::optional<std::string> captured(const std::string& text, const std::string& expression) {
  boost::smatch match;
  if (!boost::regex_search(text, match, boost::regex(expression), boost::match_not_dot_newline)) {
    return std::nullopt;
  }
  return match.str(1);
}

bool PackageCondition::holds(const PackageValues& values) const {
  if (!installer.empty() && installer != value_in(values, "installer")) return false;
  for (const auto& [name, lowest] : at_least) {
    const auto version = Version::parse(value_in(values, name));
    if (!version || *version < lowest) return false;
  }
  for (const auto& [name, limit] : below) {
    const auto version = Version::parse(value_in(values, name));
    if (!version || *version >= limit) return false;
  }
  return std::ranges::all_of(has, [&](const std::string& name) { return values.contains(name); });
}

}  // namespace doctor::knowledge
