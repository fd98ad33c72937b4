#include "util/version.hpp"

#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor {

std::optional<Version> Version::parse(std::string_view text) {
  text = trim(text);
  const auto major = leading_int(text);
  if (!major || *major < 0) return std::nullopt;
  const auto end = text.find_first_not_of("0123456789");
  if (end == text.npos || text[end] != '.') return Version{*major, 0};
  return Version{*major, leading_int(text.substr(end + 1)).value_or(0)};
}

std::string Version::str() const { return formatted("{}.{}", major, minor); }

std::string dotted_number_in(std::string_view text) {
  for (std::size_t start = 0; start < text.size(); ++start) {
    if (!is_digit(text[start])) continue;
    const std::size_t end = std::min(text.find_first_not_of("0123456789.", start), text.size());
    const auto number = trim(text.substr(start, end - start), ".");
    if (contains(number, ".")) return std::string(number);
    start = end;
  }
  return {};
}

std::strong_ordering compare_dotted(std::string_view a, std::string_view b) {
  for (; !a.empty() || !b.empty(); a = after(a, "."), b = after(b, ".")) {
    const auto order = leading_number(a).value_or(0) <=> leading_number(b).value_or(0);
    if (std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

}  // namespace doctor
