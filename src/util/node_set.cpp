#include "util/node_set.hpp"

#include <map>
#include <set>

#include "util/error.hpp"
#include "util/format.hpp"

namespace doctor {
namespace {

constexpr std::size_t most_nodes = 200'000;

[[noreturn]] void refuse_set(std::string_view part, std::string_view why) {
  throw InputError(formatted("'{}' is no node set: {}", shortened(part, 80), why));
}

void expand_into(const std::string& done, std::string_view rest, Strings& names) {
  if (!contains(rest, "[")) {
    names.push_back(done + std::string(rest));
    if (!is_node_name(names.back())) {
      refuse_set(names.back(), "a name has letters, digits, '.', '-' and '_'");
    }
    if (names.size() > most_nodes) {
      refuse_set(done, formatted("it has more than {} nodes", most_nodes));
    }
    return;
  }
  const std::string_view inside = before(after(rest, "["), "]");
  if (!contains(after(rest, "["), "]") || inside.empty() || done.size() > 255) {
    refuse_set(rest, "a '[' needs numbers and a ']'");
  }
  for (const std::string& range : split(inside, ',')) {
    const std::string_view from = before(range, "-");
    const std::string_view to = contains(range, "-") ? after(range, "-") : from;
    const auto first = leading_int(from);
    const auto last = leading_int(to);
    if (!all_digits(from) || !all_digits(to) || !first || !last || *last < *first) {
      refuse_set(rest, "a range goes up, as in [01-16]");
    }
    for (std::int64_t number = *first; number <= *last; ++number) {
      expand_into(formatted("{}{}{:0{}}", done, before(rest, "["), number, from.size()),
                  after(rest, "]"), names);
    }
  }
}

// By length and then by value, so that "9" comes before "10".
using Numbers = std::set<std::pair<std::size_t, std::string>>;

// "1-3,7"
std::string as_ranges(const Numbers& numbers) {
  Strings ranges;
  std::string first;
  std::string next;
  for (const auto& [length, number] : numbers) {
    if (!ranges.empty() && number == next) {
      ranges.back() = formatted("{}-{}", first, number);
    } else {
      first = ranges.emplace_back(number);
    }
    next.clear();
    if (const auto value = leading_int(number)) {
      next = formatted("{:0{}}", std::int64_t{*value} + 1, first.size());
    }
  }
  return join(ranges, ",");
}

}  // namespace

bool is_node_name(std::string_view name) {
  return !name.empty() && is_word_char(name[0]) &&
         std::ranges::all_of(name, [](char c) { return is_word_char(c) || c == '.' || c == '-'; });
}

Strings expand_node_set(std::string_view set) {
  Strings names;
  std::size_t start = 0;
  bool in_brackets = false;
  const auto end_part = [&](std::size_t at) {
    if (at > start) expand_into("", set.substr(start, at - start), names);
    start = at + 1;
  };
  for (std::size_t at = 0; at < set.size(); ++at) {
    if (contains("[]", set[at])) in_brackets = set[at] == '[';
    if (!in_brackets && (set[at] == ',' || is_space(set[at]))) end_part(at);
  }
  end_part(set.size());
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

std::string fold_node_set(const Strings& names) {
  // By the text around the number.
  std::map<std::pair<std::string, std::string>, Numbers> groups;
  for (const std::string& name : names) {
    const std::size_t end = name.find_last_of("0123456789") + 1;
    std::size_t start = end;
    while (start > 0 && is_digit(name[start - 1])) --start;
    const std::string number = name.substr(start, end - start);
    groups[{name.substr(0, start), name.substr(end)}].emplace(number.size(), number);
  }
  Strings parts;
  for (const auto& [around, numbers] : groups) {
    std::string ranges = as_ranges(numbers);
    if (numbers.size() > 1) ranges = formatted("[{}]", ranges);
    parts.push_back(around.first + ranges + around.second);
  }
  return join(parts, ",");
}

}  // namespace doctor
