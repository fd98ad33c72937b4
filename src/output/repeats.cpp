#include "output/repeats.hpp"

namespace doctor::output {
namespace {

/// Null where there is none.
const Json* value_of_fact(const Json& facts, const std::string& key) {
  if (!facts.contains(key) || !facts[key].contains("value")) return nullptr;
  return &facts[key]["value"];
}

/// Keeps a small file from unfolding into a huge report.
class RepeatCounter {
 public:
  Json copy_of(const Json& json) {
    constexpr std::size_t cost_of_any_copy = 100;
    bytes_ += cost_of_any_copy + json_text(json).size();
    if (bytes_ <= most_repeated_bytes) return json;
    throw InputError("its repeats unfold to more than " + byte_size(most_repeated_bytes));
  }

 private:
  std::size_t bytes_ = 0;
};

Json unfolded_findings(Json& findings, RepeatCounter& counter) {
  Json all = Json::array();
  for (Json& finding : findings) {
    std::optional<std::size_t> like;
    std::size_t times = 1;
    read_member(finding, "like", like);
    read_member(finding, "times", times);
    if (like) {
      if (*like >= all.size()) throw InputError("a finding is like one that is not before it");
      const Json earlier = counter.copy_of(all[*like]);
      for (const auto& member : earlier.items()) {
        if (!finding.contains(member.key())) finding[member.key()] = member.value();
      }
    }
    for (; times > 1; --times) all.push_back(counter.copy_of(finding));
    all.push_back(std::move(finding));
  }
  return all;
}

void unfold_trials(Json& facts, RepeatCounter& counter) {
  for (Json& trial : facts["trials"]) {
    if (!trial.contains("facts")) continue;
    for (const auto& fact : trial["facts"].items()) {
      const Json* value = value_of_fact(facts, fact.key());
      if (value == nullptr || !fact.value().contains("same")) continue;
      fact.value()["value"] = counter.copy_of(*value);
    }
  }
}

}  // namespace

Json findings_without_repeats(const Json& findings) {
  Json shorter = Json::array();
  std::map<std::string, std::size_t> last_with_cause;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Json& finding = findings[index];
    if (index > 0 && finding == findings[index - 1]) {
      shorter.back()["times"] = shorter.back().value("times", 1) + 1;
      continue;
    }
    std::size_t& last =
        last_with_cause.try_emplace(json_detail::text_of(finding["cause"]), index).first->second;
    // With fewer members, it would take on one that it does not have.
    if (last != index && finding.size() >= findings[last].size()) {
      Json changes = finding;
      json_detail::erase_members_like(changes, findings[last]);
      changes["like"] = last;
      shorter.push_back(std::move(changes));
    } else {
      shorter.push_back(finding);
    }
    last = index;
  }
  return shorter;
}

Json trials_without_repeats(const Json& facts) {
  Json trials = facts["trials"];
  for (Json& trial : trials) {
    for (const auto& fact : trial["facts"].items()) {
      Json& entry = fact.value();
      const Json* own = value_of_fact(facts, fact.key());
      if (own == nullptr || !entry.contains("value") || entry["value"] != *own) continue;
      entry.erase("value");
      entry["same"] = true;
    }
  }
  return trials;
}

void unfold_repeats(Json& report) {
  RepeatCounter counter;
  if (report.contains("findings") && report["findings"].is_array()) {
    try {
      report["findings"] = unfolded_findings(report["findings"], counter);
    } catch (const InputError& error) {
      throw InputError(formatted("findings: {}", error.what()));
    }
  }
  if (report.contains("facts") && report["facts"].contains("trials")) {
    unfold_trials(report["facts"], counter);
  }
}

}  // namespace doctor::output
