#include "model/left_out.hpp"

#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor {
namespace {

constexpr std::string_view end_of_cut_mark = " bytes left out)";

constexpr std::pair<std::string_view, std::string_view> words_for_fields[] = {
    {"facts.trials", "trials of fixes"},
    {"facts.searches", "searches for a setting at fault"},
    {"facts.session.variables", "long variables"},
    {"facts.python_packages.details", "details of Python packages"},
    {"facts.command.libraries", "details of loaded libraries"},
    {"findings", "whole findings"},
    {"findings.summary", "summaries of findings"},
    {"findings.subjects", "subjects of findings"},
    {"findings.evidence", "lines of evidence"},
    {"findings.checks", "checks named by findings"},
    {"findings.fixes", "fixes or their words"},
};

}  // namespace

std::string cut_short(std::string_view text, std::size_t limit) {
  constexpr std::size_t size_of_mark = 30;
  if (text.size() <= limit + size_of_mark) return std::string(text);
  const auto continues_a_character = [&](std::size_t at) { return (text[at] & 0xC0) == 0x80; };
  std::size_t end = limit;
  while (end > 0 && end + 3 > limit && continues_a_character(end)) --end;
  return formatted("{} ... ({}{}", text.substr(0, end), text.size() - end, end_of_cut_mark);
}

bool is_cut_short(std::string_view text) { return text.ends_with(end_of_cut_mark); }

LeftOut left_out_of(const Report& report, std::string_view field) {
  LeftOut found = report.left_out.value_or(LeftOut{});
  std::erase_if(found, [&](const auto& each) { return before(each.first, ".") != field; });
  return found;
}

std::string left_out_words(const LeftOut& left_out) {
  Strings parts;
  Strings facts;
  for (const auto& each : left_out) {
    const std::string& field = each.first;
    const auto* words =
        first_where(words_for_fields, [&](const auto& entry) { return entry.first == field; });
    if (words != nullptr) {
      parts.push_back(formatted("{} ({})", words->second, each.second));
    } else if (field.starts_with("facts.")) {
      facts.emplace_back(after(field, "."));
    } else {
      parts.push_back(formatted("{} ({})", field, each.second));
    }
  }
  if (!facts.empty()) {
    constexpr std::size_t most_names = 6;
    const std::size_t count = facts.size();
    if (count > most_names) {
      facts.resize(most_names);
      facts.push_back(formatted("and {} more", count - most_names));
    }
    parts.push_back(formatted("{} ({})", counted(count, "fact"), join(facts, ", ")));
  }
  return join(parts, ", ");
}

std::string left_out_remark(const LeftOut& left_out) {
  return formatted("Left out or cut short, to fit in a ticket: {}. {}",
                   cut_short(left_out_words(left_out), 800), how_to_get_all);
}

}  // namespace doctor
