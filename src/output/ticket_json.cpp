#include "output/ticket_json.hpp"

#include <algorithm>
#include <limits>

#include "output/repeats.hpp"
#include "output/report_json.hpp"
#include "output/trimmed_json.hpp"
#include "util/lists.hpp"

namespace doctor::output {
namespace {

/// Up to this size repeats stay, as 0.1.0 can't unfold them.
constexpr std::size_t small_json_bytes = 40'000;
/// The findings and the trials may each use half of what a reader unfolds.
constexpr std::size_t most_unfolded_bytes = most_repeated_bytes / 2;

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
/// The longest path, and words around it. A text that is longer is worth less than the facts.
constexpr std::size_t longest_text = 5000;

struct Wish {
  std::size_t TrimLimits::*limit;
  std::size_t value;
};

/// The most useful first. Each gets what room the ones before it have left, and the facts get the
/// rest.
constexpr Wish wishes_by_use[] = {
    {&TrimLimits::findings, no_limit},
    {&TrimLimits::with_summary, 10},
    {&TrimLimits::with_subjects, 10},
    {&TrimLimits::with_fixes, 10},
    {&TrimLimits::with_subjects, no_limit},
    {&TrimLimits::with_summary, no_limit},
    {&TrimLimits::with_fixes, no_limit},
    {&TrimLimits::summary, 500},
    {&TrimLimits::commands, 4000},
    {&TrimLimits::subjects, 20},
    {&TrimLimits::other_text, 300},
    {&TrimLimits::part, 8000},
    {&TrimLimits::fixes, no_limit},
    {&TrimLimits::summary, longest_text},
    {&TrimLimits::evidence, 3},
    {&TrimLimits::part, no_limit},
    {&TrimLimits::other_items, 20},
    {&TrimLimits::subjects, no_limit},
    {&TrimLimits::evidence, 20},
    {&TrimLimits::commands, no_limit},
    {&TrimLimits::other_items, 100},
    {&TrimLimits::other_text, longest_text},
    {&TrimLimits::other_items, no_limit},
    {&TrimLimits::evidence, no_limit},
};

/// A report that was read from a ticket has lost things already. That stays said.
LeftOut earlier_losses(const Report& report) {
  constexpr std::size_t most_fields = 100;
  constexpr std::size_t longest_field = 40;
  const auto is_in_a_name = [](char c) { return is_word_char(c) || c == '.'; };
  LeftOut losses;
  for (const auto& [field, count] : report.left_out.value_or(LeftOut{})) {
    const bool is_field = field.size() <= longest_field && std::ranges::all_of(field, is_in_a_name);
    losses[is_field && losses.size() < most_fields ? field : "facts.others"] += count;
  }
  return losses;
}

/// The report without its facts.
struct Draft {
  Json json;
  LeftOut left_out;
  std::size_t bytes = 0;  ///< With the note that every fact is left out.
};

class Drafter {
 public:
  Drafter(const Json& whole, LeftOut earlier, std::size_t room)
      : whole_(whole), earlier_(std::move(earlier)), room_(room) {}

  Draft best() const {
    // Most often only the facts are too long.
    TrimLimits widest;
    for (const Wish& wish : wishes_by_use) widest.*wish.limit = wish.value;
    if (Draft all = draft(widest); all.bytes <= room_) return all;
    TrimLimits limits;
    std::vector<std::size_t TrimLimits::*> at_their_most;
    for (const Wish& wish : wishes_by_use) {
      if (has(at_their_most, wish.limit)) continue;
      if (!raise(limits, wish)) at_their_most.push_back(wish.limit);
    }
    return draft(limits);
  }

 private:
  Draft draft(const TrimLimits& limits) const {
    Draft result{{}, earlier_};
    TrimmedJson trimmed = trimmed_json(whole_, limits, result.left_out);
    result.json = std::move(trimmed.json);
    LeftOut at_worst = result.left_out;
    for (const auto& fact : whole_["facts"].items()) {
      at_worst["facts." + fact.key()] += fact.value().size();
    }
    const Json rest{{"left_out", as_json(at_worst)}, {"facts", Json::object()}};
    result.bytes = ticket_text(result.json).size() + ticket_text(rest).size();
    if (trimmed.unfolded_bytes > most_unfolded_bytes) result.bytes = no_limit;
    return result;
  }

  /// Raises one limit about as far as there is room. False where it stops short of the wish.
  bool raise(TrimLimits& limits, const Wish& wish) const {
    const auto try_value = [&](std::size_t value) {
      TrimLimits wider = limits;
      wider.*wish.limit = value;
      if (draft(wider).bytes > room_) return false;
      limits = wider;
      return true;
    };
    if (try_value(wish.value)) return true;
    const std::size_t& fitting = limits.*wish.limit;
    std::size_t too_much = std::min(wish.value, std::max(room_, whole_["findings"].size()));
    while (too_much > fitting + 1 + fitting / 16) {
      // The answer is mostly small, and a large draft takes long.
      const std::size_t next = std::min((fitting + too_much) / 2, 4 * fitting + 4);
      if (!try_value(next)) too_much = next;
    }
    return false;
  }

  const Json& whole_;
  LeftOut earlier_;
  std::size_t room_;
};

std::size_t cut_long_variables(Json& session) {
  std::size_t count = 0;
  for (Json& variable : session["variables"]) {
    const std::string& value = json_detail::text_of(variable);
    if (value.size() <= 1000) continue;
    variable = cut_short(value, 200);
    ++count;
  }
  return count;
}

std::size_t keep_only_versions(Json& packages) {
  const auto name_and_version = [](const Json& distribution) {
    return Json{{"name", distribution["name"]}, {"version", distribution["version"]}};
  };
  for (Json& each : packages["distributions"]) each = name_and_version(each);
  for (Json& package : packages["gpu_packages"]) {
    Json brief = Json::object();
    for (const char* name : {"distribution", "cuda", "gpu_build"}) {
      if (package.contains(name)) brief[name] = package[name];
    }
    if (brief.contains("distribution")) {
      brief["distribution"] = name_and_version(brief["distribution"]);
    }
    package = std::move(brief);
  }
  return std::max<std::size_t>(packages["distributions"].size(), 1);
}

std::size_t drop_loaded_libraries(Json& command) {
  const std::size_t count = command["libraries"].size();
  command.erase("libraries");
  command.erase("processes");
  return count;
}

/// A bulky fact that people and `diff` have use for, even without one part.
struct BriefForm {
  std::string_view fact;
  std::string_view part;
  std::size_t (*shorten)(Json& value);  ///< Returns how many items lost something.
};

constexpr BriefForm brief_forms[] = {{"session", "variables", cut_long_variables},
                                     {"python_packages", "details", keep_only_versions},
                                     {"command", "libraries", drop_loaded_libraries}};

/// Puts facts into a draft while there is room.
class FactFiller {
 public:
  FactFiller(LeftOut& left_out, std::size_t room) : left_out_(left_out), room_(room) {}

  Json fitting(const Json& facts) {
    for (const std::string& key : keys_by_use(facts)) {
      if (take(key, facts[key]) || take_in_brief(key, facts[key])) continue;
      left_out_["facts." + key] = 1;
      lost_a_fact_ = true;
    }
    // These serve only --rejudge, which needs every fact.
    for (const std::string key : {"searches", "trials"}) {
      if (!facts.contains(key)) continue;
      const Json& whole = facts[key];
      const bool is_of_use = !lost_a_fact_ && json_text(whole).size() <= most_unfolded_bytes;
      if (is_of_use && take(key, key == "trials" ? trials_without_repeats(facts) : whole)) continue;
      left_out_["facts." + key] = whole.size();
    }
    return kept_;
  }

 private:
  /// Those that `diff` compares first, and the small before the large.
  static Strings keys_by_use(const Json& facts) {
    std::multimap<std::pair<bool, std::size_t>, std::string> ranked;
    for (const auto& fact : facts.items()) {
      if (is_one_of(fact.key(), {"searches", "trials"})) continue;
      const bool is_compared = has(compared_facts, fact.key());
      ranked.emplace(std::pair(!is_compared, json_text(fact.value()).size()), fact.key());
    }
    Strings keys;
    for (const auto& [rank, key] : ranked) keys.push_back(key);
    return keys;
  }

  // The draft has counted the key already, for the note that the fact is left out.
  bool take(const std::string& key, const Json& fact, std::size_t other_bytes = 0) {
    const std::size_t bytes = ticket_text(fact).size() + other_bytes;
    if (bytes > room_) return false;
    room_ -= bytes;
    kept_[key] = fact;
    return true;
  }

  bool take_in_brief(const std::string& key, const Json& whole) {
    const BriefForm* form =
        first_where(brief_forms, [&](const BriefForm& each) { return each.fact == key; });
    if (form == nullptr || !whole.contains("value")) return false;
    Json fact = whole;
    const std::size_t count = form->shorten(fact["value"]);
    constexpr std::size_t size_of_note = 60;
    if (count == 0 || !take(key, fact, size_of_note)) return false;
    left_out_[formatted("facts.{}.{}", key, form->part)] = count;
    lost_a_fact_ = true;
    return true;
  }

  LeftOut& left_out_;
  std::size_t room_;
  Json kept_ = Json::object();
  bool lost_a_fact_ = false;
};

}  // namespace

std::optional<std::string> whole_ticket_json(const Report& report, std::size_t room) {
  Json json = report_as_json(report);
  std::string text = ticket_text(json);
  if (text.size() > small_json_bytes && text.size() <= most_unfolded_bytes) {
    json["findings"] = findings_without_repeats(json["findings"]);
    Json& facts = json["facts"];
    if (facts.contains("trials")) facts["trials"] = trials_without_repeats(facts);
    text = ticket_text(json);
  }
  if (text.size() > room) return std::nullopt;
  return text;
}

FittedJson fitted_ticket_json(const Report& report, std::size_t room) {
  const Json whole = report_as_json(report);
  Draft draft = Drafter(whole, earlier_losses(report), room).best();
  const std::size_t room_for_facts = room - std::min(room, draft.bytes);
  Json facts = FactFiller(draft.left_out, room_for_facts).fitting(whole["facts"]);
  if (!draft.left_out.empty()) draft.json["left_out"] = as_json(draft.left_out);
  draft.json["facts"] = std::move(facts);
  return {ticket_text(draft.json), draft.left_out};
}

}  // namespace doctor::output
