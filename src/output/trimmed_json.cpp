#include "output/trimmed_json.hpp"

#include <algorithm>

#include "output/repeats.hpp"

namespace doctor::output {
namespace {

/// A check that passed, a file that runs, a sound GPU or link.
bool is_good_news(const Json& item) {
  for (const char* name : {"status", "verdict", "outcome"}) {
    if (!item.contains(name) || !item[name].is_string()) continue;
    return is_one_of(json_detail::text_of(item[name]),
                     {"pass", "skip", "healthy", "native", "jit", "no-gpu-code", "sound"});
  }
  return false;
}

std::string kind_of_finding(const Json& finding) {
  std::string kind;
  for (const char* name : {"cause", "severity", "confidence", "action"}) {
    if (finding.contains(name)) kind.append(json_detail::text_of(finding[name])) += '\0';
  }
  return kind;
}

class Trimmer {
 public:
  Trimmer(const TrimLimits& limits, LeftOut& left_out) : limits_(limits), left_out_(left_out) {}

  TrimmedJson report(const Json& whole) {
    Json kept = Json::object();
    for (const auto& member : whole.items()) {
      const std::string& name = member.key();
      if (name == "findings") kept[name] = findings(member.value());
      if (is_one_of(name, {"findings", "facts", "left_out"})) continue;
      Json part = value(member.value(), name, limits_.other_text);
      if (ticket_text(part).size() <= limits_.part) {
        kept[name] = std::move(part);
      } else {
        count(name, part.size());
      }
    }
    return {std::move(kept), unfolded_bytes_};
  }

 private:
  void count(const std::string& field, std::size_t items) {
    if (items > 0) left_out_[field] += items;
  }

  Json value(const Json& whole, const std::string& field, std::size_t text_limit) {
    if (whole.is_array()) return list(whole, field, limits_.other_items, text_limit);
    if (whole.is_object()) return object(whole, field, text_limit);
    if (!whole.is_string()) return whole;
    std::string text = cut_short(json_detail::text_of(whole), text_limit);
    if (text != json_detail::text_of(whole)) count(field, 1);
    return text;
  }

  /// Good news gives way first. The order stays.
  Json list(const Json& whole, const std::string& field, std::size_t most, std::size_t text_limit) {
    const auto good = static_cast<std::size_t>(std::ranges::count_if(whole, is_good_news));
    std::size_t room_for_bad = std::min(most, whole.size() - good);
    std::size_t room_for_good = most - room_for_bad;
    Json kept = Json::array();
    for (const Json& item : whole) {
      std::size_t& room = is_good_news(item) ? room_for_good : room_for_bad;
      if (room == 0) continue;
      --room;
      kept.push_back(value(item, field, text_limit));
    }
    count(field, whole.size() - kept.size());
    return kept;
  }

  Json object(const Json& whole, const std::string& field, std::size_t text_limit) {
    Json kept = Json::object();
    for (const auto& member : whole.items()) {
      const std::string& name = member.key();
      if (is_one_of(name, {"commands", "drain_commands", "environment"})) {
        kept[name] = member.value();
        continue;
      }
      // Deeper names, and those of capabilities, can be any text.
      const bool names_a_field = !contains(field, '.') && field != "capabilities";
      const std::string inner = names_a_field ? formatted("{}.{}", field, name) : field;
      kept[name] = value(member.value(), inner, text_limit);
    }
    drop_long_commands(kept, "commands");
    drop_long_commands(kept, "drain_commands");
    return kept;
  }

  /// All or none: a part of a command, or some steps of a fix, would do something else.
  void drop_long_commands(Json& holder, const char* name) {
    if (!holder.contains(name)) return;
    const bool is_fix = holder.contains("environment");
    std::size_t bytes = json_text(holder[name]).size();
    if (is_fix) bytes += json_text(holder["environment"]).size();
    if (bytes <= limits_.commands) return;
    count("commands", std::max<std::size_t>(holder[name].size(), 1));
    holder[name].clear();
    if (!is_fix) return;
    holder["environment"].clear();
    holder["description"] =
        json_detail::text_of(holder["description"]) + " (Its commands did not fit in the ticket.)";
  }

  Json finding(const Json& whole, std::size_t index) {
    const bool has_summary = index < limits_.with_summary;
    const std::size_t evidence = has_summary ? limits_.evidence : 0;
    Json kept = Json::object();
    for (const auto& member : whole.items()) {
      const std::string& name = member.key();
      const Json& all = member.value();
      const std::string field = "findings." + name;
      if (name == "summary" && !has_summary) {
        count(field, json_detail::text_of(all).empty() ? 0 : 1);
        kept[name] = "";
      } else if (name == "summary") {
        kept[name] = value(all, field, limits_.summary);
      } else if (name == "subjects") {
        const std::size_t most = index < limits_.with_subjects ? limits_.subjects : 0;
        kept[name] = list(all, field, most, limits_.summary);
      } else if (name == "fixes") {
        const std::size_t most = index < limits_.with_fixes ? limits_.fixes : 0;
        kept[name] = list(all, field, most, limits_.other_text);
      } else if (name == "evidence" || name == "checks") {
        kept[name] = list(all, field, evidence, limits_.other_text);
      } else {
        kept[name] = value(all, field, limits_.other_text);
      }
    }
    return kept;
  }

  Json findings(const Json& whole) {
    const std::size_t total = std::min(whole.size(), limits_.findings);
    const std::size_t first_bare = std::min(
        total, std::max({limits_.with_subjects, limits_.with_summary, limits_.with_fixes}));
    count("findings", whole.size() - total);
    Json kept = Json::array();
    for (std::size_t index = 0; index < first_bare; ++index) {
      kept.push_back(finding(whole[index], index));
    }
    unfolded_bytes_ = json_text(kept).size();
    kept = findings_without_repeats(kept);
    add_bare_findings(whole, first_bare, total, kept);
    return kept;
  }

  /// Only the cause and severity are left of these, so each kind is written once, with its count.
  void add_bare_findings(const Json& whole, std::size_t first, std::size_t end, Json& kept) {
    struct Kind {
      std::size_t place = 0;
      std::size_t times = 0;
    };
    std::map<std::string, Kind> kinds;
    for (std::size_t index = first; index < end; ++index) {
      Kind& kind = kinds[kind_of_finding(whole[index])];
      if (++kind.times == 1) {
        kind.place = kept.size();
        kept.push_back(finding(whole[index], index));
        continue;
      }
      for (const char* name : {"summary", "subjects", "evidence", "checks", "fixes"}) {
        const Json& lost = whole[index][name];
        const bool has_no_words = lost.is_string() && json_detail::text_of(lost).empty();
        if (!has_no_words) count(std::string("findings.") + name, lost.size());
      }
    }
    for (const auto& [name, kind] : kinds) {
      if (kind.times > 1) kept[kind.place]["times"] = kind.times;
      unfolded_bytes_ += kind.times * json_text(kept[kind.place]).size();
    }
  }

  const TrimLimits& limits_;
  LeftOut& left_out_;
  std::size_t unfolded_bytes_ = 0;
};

}  // namespace

std::string ticket_text(const Json& json) {
  return replace_all(replace_all(json_text(json), "`", "\\u0060"), "<", "\\u003c");
}

TrimmedJson trimmed_json(const Json& report, const TrimLimits& limits, LeftOut& left_out) {
  return Trimmer(limits, left_out).report(report);
}

}  // namespace doctor::output
