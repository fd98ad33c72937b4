#include "logs/name_reader.hpp"

#include <algorithm>

#include "knowledge/credentials.hpp"
#include "knowledge/private_names.hpp"
#include "logs/cleaner.hpp"
#include "logs/lines.hpp"
#include "util/lists.hpp"

namespace doctor::logs {
namespace {

// Regular expressions read only some megabytes a second.
constexpr std::size_t start_read_for_names = std::size_t{32} << 10;
constexpr std::size_t most_read_for_names = std::size_t{2} << 20;
// Each is looked for in every text of the report.
constexpr std::size_t most_secrets = 200;

// "a@b:~", "[a@b x]" or "a@b ~", maybe in colours; not "acc@1: 0.9" or "malloc@plt".
bool may_be_prompt(std::string_view from_at_sign) {
  const std::string_view rest = before(from_at_sign.substr(1, 120), "\n");
  return !rest.empty() && !is_space(rest[0]) && contains_any(rest, {"$", "#", "% ", "> ", "~"});
}

}  // namespace

void NameReader::begin_file() { left_of_start_ = start_read_for_names; }

void NameReader::feed(std::string_view text) {
  if (left_of_start_ > 0) {
    // Whole lines, as half a name would be a wrong one.
    const std::size_t end = std::min(text.find('\n', left_of_start_), 2 * start_read_for_names);
    read(text.substr(0, end));
    left_of_start_ -= std::min(left_of_start_, text.size());
    text.remove_prefix(std::min(end, text.size()));
  }
  for (auto at = text.find('@'); at != text.npos && read_in_all_ < most_read_for_names;
       at = text.find('@', at + 1)) {
    if (!may_be_prompt(text.substr(at))) continue;
    const auto [begin, end] = line_around(text, at);
    read(text.substr(begin, end - begin));
    at = std::max(at, end - 1);
  }
}

void NameReader::read_surroundings(std::string_view text) {
  // The first and the last line may be cut.
  const std::string_view rest = after(text, "\n");
  read(rest.substr(0, rest.rfind('\n') + 1));
}

void NameReader::read(std::string_view text) {
  if (read_in_all_ >= most_read_for_names) return;
  read_in_all_ += text.size();
  std::string clean;
  Cleaner().clean(text, true, clean);
  knowledge::learn_names(clean, names_);
  for (const std::string& secret : knowledge::credentials_in(clean)) {
    if (names_.secrets.size() < most_secrets) add_once(names_.secrets, secret);
  }
}

}  // namespace doctor::logs
