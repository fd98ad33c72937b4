#include "logs/groups.hpp"

#include <algorithm>
#include <utility>

#include "util/format.hpp"
#include "util/unicode.hpp"

namespace doctor::logs {
namespace {

constexpr std::size_t most_quotes = 3;
constexpr std::size_t most_groups_of_one_meaning = 2048;
constexpr std::size_t longest_quote = 280;

/// Cuts only between words: half a path or half a secret would slip past redaction.
std::string excerpt(std::string_view line, std::size_t place) {
  std::size_t begin = 0;
  if (line.size() > longest_quote && place > longest_quote / 2) {
    begin = std::min(place - longest_quote / 2, line.size() - longest_quote);
    begin = std::min(line.find(' ', begin), place);
  }
  std::size_t end = line.size();
  if (end - begin > longest_quote) {
    end = begin + longest_quote;
    const std::size_t space = line.rfind(' ', end);
    if (space != std::string_view::npos && space > begin) end = space;
  }
  std::string quote = valid_utf8(trim(line.substr(begin, end - begin)));
  if (begin > 0) quote.insert(0, formatted("[{} bytes cut] ", begin));
  if (end < line.size()) quote += formatted(" [{} bytes cut]", line.size() - end);
  return quote;
}

}  // namespace

void MatchGroups::add(const Match& match, std::string_view line, std::uint64_t line_number) {
  auto& alike = entries_[{match.weight, match.severity, match.causes}];
  SummaryAndSubject key(match.summary, "");
  for (const Subject& subject : match.subjects) key.second += subject.id;
  if (!alike.contains(key)) {
    if (alike.size() == most_groups_of_one_meaning) {
      ++left_out_;
      return;
    }
    alike[key].index = groups_.size();
    groups_.push_back({match});
  }
  Entry& entry = alike.at(key);
  if (std::exchange(entry.last_line, line_number) == line_number) return;
  MatchGroup& group = groups_[entry.index];
  const std::string quote = excerpt(line, match.place.begin);
  for (const std::string& earlier : group.quotes) {
    if (earlier.ends_with(quote)) return;
  }
  if (group.quotes.size() < most_quotes) {
    group.quotes.push_back(formatted("line {}: {}", line_number, quote));
  } else {
    ++group.more_lines;
  }
}

void MatchGroups::add_remark(std::string remark) {
  groups_.push_back({.match = {.summary = std::move(remark)}, .is_remark = true});
}

std::vector<MatchGroup> MatchGroups::finish() {
  if (left_out_ > 0) {
    add_remark(formatted(
        "Left out: {}, about more GPUs, files or names than the {} of a kind that a report lists.",
        counted(left_out_, "line"), most_groups_of_one_meaning));
  }
  return std::move(groups_);
}

}  // namespace doctor::logs
