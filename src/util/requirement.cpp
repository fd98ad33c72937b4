#include "util/requirement.hpp"

#include <algorithm>
#include <climits>
#include <tuple>

#include "util/format.hpp"

namespace doctor {
namespace {

constexpr std::string_view all_digit_chars = "0123456789";

struct Release {
  std::int64_t epoch = 0;
  std::vector<std::int64_t> numbers;
  int stage = 3;  ///< 0 to 2 are alpha, beta and release candidate.
  std::int64_t stage_number = 0;
  std::int64_t post = -1;
  std::int64_t dev = INT64_MAX;
};

std::string_view take_while(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

void read_release_suffixes(std::string_view rest, Release& release) {
  while (!rest.empty()) {
    take_while(rest, "._-");
    const std::string_view label = take_while(rest, "abcdefghijklmnopqrstuvwxyz");
    take_while(rest, "._-");
    const std::string_view digits = take_while(rest, all_digit_chars);
    if (label.empty() && digits.empty()) return;
    const std::int64_t number = leading_number(digits).value_or(0);
    if (label == "dev") {
      release.dev = number;
    } else if (is_one_of(label, {"", "post", "rev", "r"})) {
      release.post = number;
    } else {
      release.stage = 2;
      if (label[0] == 'a' || label[0] == 'b') release.stage = label[0] - 'a';
      release.stage_number = number;
    }
  }
}

Release read_release(std::string_view written) {
  const std::string text = lowercase(before(trim(written), "+"));
  std::string_view rest = text;
  Release release;
  take_while(rest, "v");
  if (contains(rest, '!')) {
    release.epoch = leading_number(rest).value_or(0);
    rest = after(rest, "!");
  }
  for (const std::string& number : split(trim(take_while(rest, "0123456789."), "."), '.')) {
    release.numbers.push_back(leading_number(number).value_or(0));
  }
  read_release_suffixes(rest, release);
  // 1.0.dev1 comes before 1.0a1.
  if (release.stage == 3 && release.post < 0 && release.dev != INT64_MAX) release.stage = -1;
  return release;
}

bool starts_with_numbers(std::string_view version, const std::vector<std::int64_t>& start) {
  std::vector<std::int64_t> numbers = read_release(version).numbers;
  numbers.resize(start.size());
  return numbers == start;
}

bool is_same_release(std::string_view version, std::string_view wanted) {
  if (wanted.ends_with(".*")) return starts_with_numbers(version, read_release(wanted).numbers);
  if (contains(wanted, '+') && after(wanted, "+") != after(version, "+")) return false;
  return std::is_eq(compare_releases(version, wanted));
}

bool clause_allows(std::string_view clause, std::string_view version) {
  const std::string_view sign = take_while(clause, "<>=!~");
  const std::strong_ordering order = compare_releases(version, clause);
  if (sign.starts_with("==")) return is_same_release(version, clause);
  if (sign == "!=") return !is_same_release(version, clause);
  if (sign == "<") return std::is_lt(order);
  if (sign == "<=") return std::is_lteq(order);
  if (sign == ">") return std::is_gt(order);
  if (sign == ">=") return std::is_gteq(order);
  std::vector<std::int64_t> series = read_release(clause).numbers;
  if (sign != "~=" || series.empty()) return true;
  series.pop_back();
  return std::is_gteq(order) && starts_with_numbers(version, series);
}

// Where the digits of a CUDA version stand in a distribution's name.
std::string_view cuda_digits_in(std::string_view name) {
  for (const std::string_view mark : {"-cuda-", "-cuda", "-cu"}) {
    for (std::string_view rest = after(name, mark); !rest.empty(); rest = after(rest, mark)) {
      const std::string_view digits = rest.substr(0, rest.find_first_not_of(all_digit_chars));
      if (digits.size() == 2 || digits.size() == 3) return digits;
    }
  }
  return {};
}

}  // namespace

std::string distribution_name(std::string_view written) {
  return replace_all(replace_all(lowercase(written), "_", "-"), ".", "-");
}

std::string public_version(std::string_view version) { return std::string(before(version, "+")); }

std::strong_ordering compare_releases(std::string_view a, std::string_view b) {
  Release left = read_release(a);
  Release right = read_release(b);
  const std::size_t length = std::max(left.numbers.size(), right.numbers.size());
  left.numbers.resize(length);
  right.numbers.resize(length);
  const auto key = [](const Release& each) {
    return std::tie(each.epoch, each.numbers, each.stage, each.stage_number, each.post, each.dev);
  };
  return key(left) <=> key(right);
}

std::optional<int> cuda_major_in_name(std::string_view distribution) {
  constexpr int first_number_with_minor = 80;
  const auto number = leading_int(cuda_digits_in(distribution));
  if (!number) return std::nullopt;
  return *number < first_number_with_minor ? *number : *number / 10;
}

bool name_says_gpu(std::string_view distribution) {
  return cuda_major_in_name(distribution) ||
         contains_any(formatted("-{}-", distribution), {"-gpu-", "-cuda-"});
}

std::string name_for_cuda(std::string_view distribution, int major) {
  const std::string_view digits = cuda_digits_in(distribution);
  std::string name(distribution);
  if (digits.empty()) return name;
  const auto start = static_cast<std::size_t>(digits.data() - distribution.data());
  const char* minor = digits.size() == 3 ? "0" : "";
  return name.replace(start, digits.size(), formatted("{}{}", major, minor));
}

Requirement::Requirement(std::string_view text) {
  const std::string packed = replace_all(before(before(text, ";"), "@"), " ", "");
  const std::size_t name_end = std::min(packed.find_first_of("[(<>=!~"), packed.size());
  name = distribution_name(trim(packed.substr(0, name_end)));
  std::string_view rest = std::string_view(packed).substr(name_end);
  if (rest.starts_with('[')) {
    extras = split(distribution_name(before(rest.substr(1), "]")), ',');
    rest = after(rest, "]");
  }
  versions = trim(rest, "()\r\t");
}

std::string Requirement::str() const {
  if (extras.empty()) return name + versions;
  return formatted("{}[{}]{}", name, join(extras, ","), versions);
}

bool Requirement::allows(std::string_view version) const {
  return std::ranges::all_of(split(versions, ','), [&](const std::string& clause) {
    return clause_allows(clause, version);
  });
}

bool Requirement::wants_newer_than(std::string_view version) const {
  return std::ranges::any_of(split(versions, ','), [&](const std::string& clause) {
    return !clause_allows(clause, version) && !starts_with_any(clause, {"<", "!"}) &&
           std::is_lteq(compare_releases(version, trim(clause, "<>=!~")));
  });
}

}  // namespace doctor
