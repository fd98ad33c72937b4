#include "knowledge/causes/regex.hpp"

#include <boost/regex.hpp>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/toml.hpp"

namespace doctor::knowledge::causes {
namespace {

// Boost's compiler calls itself for each group, so the length also limits its stack.
constexpr std::size_t longest_regex = 1000;

std::mutex regex_lock;
Strings regexes_given_up;

}  // namespace

struct Regex::Compiled {
  // These traits are the same on every system.
  boost::basic_regex<char, boost::cpp_regex_traits<char>> regex;
  bool is_given_up = false;
};

Regex::Regex(std::string text, std::size_t line) : text_(std::move(text)), line_(line) {
  for (auto rest = after(text_, "(?<"); !rest.empty(); rest = after(rest, "(?<")) {
    if (is_word_char(rest.front())) add_once(names_, std::string(before(rest, ">")));
  }
}

Regex::Compiled& Regex::compiled() const {
  if (compiled_) return *compiled_;
  if (text_.empty() || text_.size() > longest_regex) {
    refuse_line(line_, formatted("a regular expression takes 1 to {} characters", longest_regex));
  }
  auto fresh = std::make_shared<Compiled>();
  try {
    // As in Perl: '^' and '$' are the ends of the whole text, and '.' stops at a line's end.
    fresh->regex.assign(text_, boost::regex::no_mod_m | boost::regex::no_mod_s);
  } catch (const std::runtime_error& error) {
    refuse_line(line_, formatted("bad regular expression: {}", error.what()));
  }
  compiled_ = std::move(fresh);
  return *compiled_;
}

void Regex::check() const {
  const std::scoped_lock lock(regex_lock);
  compiled();
}

bool Regex::search(std::string_view text, Values& values) const {
  const std::scoped_lock lock(regex_lock);
  Compiled& state = compiled();
  if (state.is_given_up || text.empty()) return false;
  boost::cmatch groups;
  try {
    if (!boost::regex_search(text.data(), text.data() + text.size(), groups, state.regex)) {
      return false;
    }
  } catch (const std::exception&) {
    // Boost limits the steps and the memory of one search, but a log may ask for millions of them.
    state.is_given_up = true;
    regexes_given_up.push_back(text_);
    return false;
  }
  for (const std::string& name : names_) {
    const auto& group = groups[name];
    if (group.length() > 0) values.emplace(name, group.str());
  }
  return true;
}

Strings Regex::given_up() {
  const std::scoped_lock lock(regex_lock);
  return regexes_given_up;
}

}  // namespace doctor::knowledge::causes
