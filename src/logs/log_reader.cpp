#include "logs/log_reader.hpp"

#include <utility>

#include "logs/passage_reader.hpp"
#include "logs/second_reading.hpp"
#include "util/format.hpp"

namespace doctor::logs {

void LogReader::begin_file(const std::string& name) {
  files_.push_back({name});
  facts_ = {};
  links_ = {};
  names_.begin_file();
  saw_text_ = false;
  begin_part("");
}

void LogReader::begin_part(const std::string& part) {
  end_part();
  const std::string& name = files_.back().name;
  const char* comma = name.empty() || part.empty() ? "" : ", ";
  groups_.begin_part(files_.size() - 1, name + comma + part);
}

void LogReader::feed(std::string_view text) {
  if (!scanner_) {
    scanner_.emplace(
        signature_phrases(), [this](const Passage& passage) { return take(passage); },
        [this](std::string_view line) { facts_.read_line(line); },
        [this](std::string_view line, std::size_t phrase_end) {
          links_.read_line(line, phrase_end, [this] { return scanner_->line_number_of_hit(); });
        });
  }
  if (reads_names_) names_.feed(text);
  // The scanner's memory grows with the size of a piece.
  constexpr std::size_t largest_piece = std::size_t{128} << 10;
  for (std::size_t at = 0; at < text.size(); at += largest_piece) {
    scanner_->feed(text.substr(at, largest_piece));
  }
}

bool LogReader::take(const Passage& passage) {
  const std::size_t known_groups = groups_.size();
  const bool starts_dump = read_passage(passage, groups_);
  if (groups_.size() > known_groups) {
    facts_.read_surroundings(passage.surroundings);
    if (reads_names_) names_.read_surroundings(passage.surroundings);
  }
  return starts_dump;
}

void LogReader::end_part() {
  if (!scanner_) return;
  scanner_->finish();
  saw_text_ |= scanner_->saw_text();
  skipped_dumps_ |= scanner_->skipped_dumps();
  skipped_repeats_ += scanner_->skipped_repeats();
  scanner_.reset();
}

bool LogReader::end_file() {
  end_part();
  files_.back().facts = facts_.finish();
  files_.back().facts.links = links_.finish();
  if (links_.left_out() > 0) {
    add_remark(formatted("Not counted: the last {} about lost links.",
                         counted(links_.left_out(), "line")));
  }
  if (!saw_text_) files_.pop_back();
  return saw_text_;
}

Reading LogReader::finish() {
  if (skipped_repeats_ > 0) {
    add_remark(
        formatted("Not read again: {} that differ from earlier ones only in times and counters.",
                  counted(skipped_repeats_, "line")));
  }
  if (skipped_dumps_) {
    add_remark("A log holds very many dumps. The later ones were searched for errors only.");
  }
  for (const std::string& regex : knowledge::causes::Regex::given_up()) {
    add_remark("A rule's regular expression was too slow for this log, and was given up: " + regex);
  }
  Reading reading{std::move(files_), groups_.finish(), names_.names()};
  read_again_with_facts(reading);
  return reading;
}

Reading reading_of(std::string_view text) {
  LogReader reader;
  reader.begin_file("");
  reader.feed(decoded_text(text));
  reader.end_file();
  return reader.finish();
}

std::vector<MatchGroup> match_groups_in(std::string_view text) { return reading_of(text).groups; }

}  // namespace doctor::logs
