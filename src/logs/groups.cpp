#include "logs/groups.hpp"

#include <algorithm>
#include <utility>

#include "knowledge/credentials.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::logs {
namespace {

constexpr std::size_t most_quotes = 3;
constexpr std::size_t most_groups_of_one_meaning = 2048;
constexpr std::size_t longest_quote = 280;
constexpr std::size_t most_kept_lines = 512;
constexpr std::size_t most_hosts = 64;
constexpr std::size_t most_processes = 16'384;

std::optional<LogTime> time_of(const Passage& passage) {
  return time_at(passage.line.text, passage.surroundings.substr(0, passage.place.begin));
}

/// Cuts only between words: half a path would slip past redaction.
std::string excerpt(std::string_view line, std::size_t place) {
  // So would a secret whose name is cut off.
  std::string hidden;
  if (line.size() > longest_quote) {
    hidden = knowledge::without_credentials(line);
    place = std::min(knowledge::without_credentials(line.substr(0, place)).size(), hidden.size());
    line = hidden;
  }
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

void MatchGroups::begin_part(std::size_t file, std::string label) {
  file_ = file;
  label_ = std::move(label);
  ++part_;
}

void MatchGroups::add_group(const Match& match, std::string_view line, const Passage& passage) {
  MatchGroup group{.match = match,
                   .file = file_,
                   .first_line_number = passage.line_number,
                   .first_position = position_};
  if (groups_.size() < most_kept_lines) {
    group.first_time = time_of(passage);
    group.first_line = std::make_shared<KeptLine>(
        KeptLine{std::string(line), std::string(passage.surroundings), passage.place});
  }
  groups_.push_back(std::move(group));
}

void MatchGroups::add_quote(MatchGroup& group, const std::string& quote,
                            std::uint64_t line_number) const {
  for (const std::string& earlier : group.quotes) {
    if (earlier.ends_with(quote) && earlier.starts_with(label_)) return;
  }
  if (group.quotes.size() == most_quotes) {
    ++group.more_lines;
    return;
  }
  const char* comma = label_.empty() ? "" : ", ";
  group.quotes.push_back(formatted("{}{}line {}: {}", label_, comma, line_number, quote));
}

void MatchGroups::add_process(const Origin& origin, std::size_t group, const Passage& passage) {
  // Where the lines do not say who wrote them, each file stands for one process.
  const std::pair key(origin, origin.is_known() ? 0 : file_);
  const auto known = processes_.find(key);
  if (known == processes_.end() && processes_.size() == most_processes) return;
  if (known != processes_.end()) {
    if (!groups_[group].match.outranks(groups_[known->second.group].match)) return;
  }
  processes_[key] = {group, {origin, file_, position_, time_of(passage)}};
}

void MatchGroups::add(const Match& match, std::string_view line, const Passage& passage) {
  const bool is_failure = match.weight >= Weight::unexplained && match.severity == Severity::error;
  const Origin origin = is_failure ? origin_of(passage.line.text) : Origin{};
  auto& alike = entries_[{match.weight, match.severity, match.causes}];
  SummaryAndSubject key(match.summary, "");
  for (const Subject& subject : match.subjects) {
    key.second += subject.id;
    // The nodes of a cluster have their GPUs at the same addresses.
    if (subject.kind == SubjectKind::gpu) key.second += origin.host;
  }
  ++position_;
  if (!alike.contains(key)) {
    if (alike.size() == most_groups_of_one_meaning) {
      ++left_out_;
      return;
    }
    alike[key].index = groups_.size();
    add_group(match, line, passage);
  }
  Entry& entry = alike.at(key);
  const std::pair here(part_, passage.line_number);
  if (std::exchange(entry.last_line, here) == here) return;
  MatchGroup& group = groups_[entry.index];
  group.last_position = position_;
  group.last_file = file_;
  if (!origin.host.empty() && group.hosts.size() < most_hosts) add_once(group.hosts, origin.host);
  if (is_failure) add_process(origin, entry.index, passage);
  add_quote(group, excerpt(line, match.place.begin), passage.line_number);
}

void MatchGroups::add_remark(std::string remark) {
  groups_.push_back({.match = {.summary = std::move(remark)}, .is_remark = true});
}

std::vector<MatchGroup> MatchGroups::finish() {
  for (const auto& entry : processes_) {
    groups_[entry.second.group].processes.push_back(entry.second.failure);
  }
  if (left_out_ > 0) {
    add_remark(formatted(
        "Left out: {}, about more GPUs, files or names than the {} of a kind that a report lists.",
        counted(left_out_, "line"), most_groups_of_one_meaning));
  }
  return std::move(groups_);
}

}  // namespace doctor::logs
