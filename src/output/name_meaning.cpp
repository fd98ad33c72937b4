#include "output/name_meaning.hpp"

#include <algorithm>

#include "knowledge/private_names.hpp"

namespace doctor::output {
namespace {

using knowledge::is_plain_word;
using knowledge::PlainWord;

// Further back, nothing bears on a word.
std::string_view near_end(std::string_view left) {
  constexpr std::size_t reach = 300;
  return left.substr(left.size() - std::min(left.size(), reach));
}

/// Takes the last run of letters off the text, with all after it.
std::string_view take_last_word(std::string_view& left) {
  while (!left.empty() && !is_letter(left.back())) left.remove_suffix(1);
  const std::string_view whole = left;
  while (!left.empty() && is_letter(left.back())) left.remove_suffix(1);
  return whole.substr(left.size());
}

bool ends_with_slash(std::string_view left) { return left.ends_with('/') || left.ends_with('\\'); }

bool ends_with_clock(std::string_view left) {
  left = trim(left);
  const std::string_view word = left.substr(left.rfind(' ') + 1);
  return left.size() >= 8 && is_digit(word.back()) && std::ranges::count(word, ':') >= 2;
}

}  // namespace

bool stands_for_user(std::string_view left, std::string_view right) {
  left = near_end(left);
  if (right.starts_with('@') || left.ends_with('~')) return true;
  if (ends_with_slash(left)) {
    const std::string_view parent = trim(left, "/\\");
    const std::string_view folder = parent.substr(parent.find_last_of("/\\ :;=") + 1);
    const bool starts_path = parent.empty() || contains(" :;='\"", parent.back());
    return !starts_path && is_plain_word(PlainWord::holds_users, trim(folder, "0123456789"));
  }
  const std::string_view last = take_last_word(left);
  return is_plain_word(PlainWord::before_user, last) ||
         is_plain_word(PlainWord::before_user, take_last_word(left));
}

bool stands_for_host(std::string_view left, std::string_view right) {
  left = near_end(left);
  if (left.ends_with('@') || left.ends_with("://") || left.ends_with("slurmstepd-")) return true;
  if (ends_with_slash(left)) return false;
  const bool has_port = starts_with_any(right, {":", "<"}) && right.size() > 2 &&
                        is_digit(right[1]) && is_digit(right[2]);
  return has_port || right.starts_with(": task") || ends_with_clock(left) ||
         is_plain_word(PlainWord::before_host, take_last_word(left));
}

bool is_in_path_of_software(std::string_view left) {
  left = near_end(left);
  const std::string_view word = left.substr(left.find_last_of(" \t\n:;='\"(") + 1);
  return is_plain_word(PlainWord::holds_software, before(after(word, "/"), "/"));
}

}  // namespace doctor::output
