#include "formats/python_metadata.hpp"

#include <optional>

#include "util/lists.hpp"
#include "util/requirement.hpp"

namespace doctor::formats {
namespace {

class MarkerReader {
 public:
  MarkerReader(std::string_view text, const MarkerValues& values) : rest_(text), values_(values) {}

  bool holds() { return any_holds(0) && trim(rest_).empty(); }

 private:
  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool any_holds(int depth) {
    bool result = all_hold(depth);
    while (take("or")) result = all_hold(depth) || result;
    return result;
  }

  bool all_hold(int depth) {
    bool result = one_holds(depth);
    while (take("and")) result = one_holds(depth) && result;
    return result;
  }

  bool one_holds(int depth) {
    constexpr int deepest = 32;
    if (depth < deepest && take("(")) {
      const bool result = any_holds(depth + 1);
      return take(")") && result;
    }
    const bool is_extra = rest_.starts_with("extra");
    const auto left = operand();
    const std::string_view sign = take_sign();
    const auto right = operand();
    if (!left || !right || sign.empty()) return false;
    return compares(*left, sign, is_extra ? distribution_name(*right) : *right);
  }

  std::string_view take_sign() {
    for (const std::string_view sign :
         {"===", "==", "!=", "<=", ">=", "~=", "<", ">", "in", "not in"}) {
      if (take(sign)) return sign;
    }
    return {};
  }

  std::optional<std::string> operand() {
    for (const std::string_view quote : {"'", "\""}) {
      if (!take(quote)) continue;
      std::string text(before(rest_, quote));
      rest_ = after(rest_, quote);
      return text;
    }
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_word_char));
    rest_.remove_prefix(name.size());
    if (!values_.contains(name)) return std::nullopt;
    return values_.at(name);
  }

  static bool compares(const std::string& left, std::string_view sign, const std::string& right) {
    if (sign.ends_with("in")) return contains(right, left) == (sign == "in");
    const auto is_version = [](const std::string& text) { return leading_int(text).has_value(); };
    if (is_version(left) && is_version(right)) {
      return Requirement("any" + std::string(sign) + right).allows(left);
    }
    if (sign == "!=") return left != right;
    return sign.starts_with("==") && left == right;
  }

  std::string_view rest_;
  const MarkerValues& values_;
};

// The names that a marker compares `extra` with.
Strings extras_in_marker(std::string_view marker) {
  Strings extras;
  for (auto rest = after(marker, "extra"); !rest.empty(); rest = after(rest, "extra")) {
    const std::string_view quoted = trim(after(rest, "=="));
    if (quoted.empty()) break;
    add_once(extras, distribution_name(before(quoted.substr(1), quoted.substr(0, 1))));
  }
  return extras;
}

// A path with a comma or a quote in it is quoted.
RecordedFile recorded_file(std::string_view line) {
  const std::size_t last_comma = line.rfind(',');
  if (last_comma == 0 || last_comma == std::string_view::npos) return {std::string(line)};
  const std::string_view path = line.substr(0, line.rfind(',', last_comma - 1));
  const auto size = leading_number(line.substr(last_comma + 1)).value_or(0);
  return {replace_all(trim(path, "\""), "\"\"", "\""), static_cast<std::uint64_t>(size)};
}

void add_topmost_package(Strings& packages, const std::string& folder) {
  const auto holds_it = [&](const std::string& top) { return folder.starts_with(top + "/"); };
  if (std::ranges::any_of(packages, holds_it)) return;
  std::erase_if(packages,
                [&](const std::string& other) { return other.starts_with(folder + "/"); });
  packages.push_back(folder);
}

}  // namespace

bool marker_holds(std::string_view marker, const MarkerValues& values) {
  return trim(marker).empty() || MarkerReader(marker, values).holds();
}

PackageRequirements read_requirements(std::string_view metadata, MarkerValues values) {
  PackageRequirements found;
  for (; !metadata.empty(); metadata = after(metadata, "\n")) {
    const std::string_view line = trim(before(metadata, "\n"), "\r");
    // The description follows the first empty line.
    if (line.empty()) break;
    if (!line.starts_with("Requires-Dist:")) continue;
    const std::string requirement = Requirement(after(line, ":")).str();
    const std::string_view marker = after(line, ";");
    values["extra"] = "";
    if (marker_holds(marker, values)) {
      found.always.push_back(requirement);
      continue;
    }
    for (const std::string& extra : extras_in_marker(marker)) {
      values["extra"] = extra;
      if (marker_holds(marker, values)) found.by_extra[extra].push_back(requirement);
    }
  }
  return found;
}

PackageRecord read_package_record(std::string_view text) {
  PackageRecord record;
  for (const std::string_view line : lines_of(text)) {
    const std::string_view start = before(line, ",");
    if (start.ends_with("/__init__.py")) {
      add_topmost_package(record.packages, std::string(before(start, "/__init__.py")));
    } else if (is_binary_name(start) || line.starts_with('"')) {
      RecordedFile file = recorded_file(trim(line));
      if (is_binary_name(file.path)) record.binaries.push_back(std::move(file));
    } else if (start.ends_with(".pth") && contains(start, "editable")) {
      record.is_editable = true;
    }
  }
  return record;
}

bool is_binary_name(std::string_view path) {
  if (path.ends_with(".so") || path.ends_with(".pyd") || path.ends_with(".dll")) return true;
  const std::string_view version = after(path, ".so.");
  return !version.empty() && version.find_first_not_of("0123456789.") == std::string_view::npos;
}

}  // namespace doctor::formats
