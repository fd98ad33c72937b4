#include "engine/bisection.hpp"

#include <map>
#include <numeric>

#include "util/lists.hpp"

namespace doctor::engine {
namespace {

constexpr std::size_t most_culprits = 6;
constexpr std::size_t most_partners = 3;
constexpr int most_needed_settings = 4;
// With the user's own run, that makes 30.
constexpr std::size_t usual_most_runs = 29;

/// Ends the search from any depth.
struct Stop {
  SearchEnd end;
};

// Both are in order, as every Removal is.
Removal joined(const Removal& first, const Removal& list, std::size_t count) {
  Removal both(first.size() + count);
  std::merge(first.begin(), first.end(), list.begin(),
             list.begin() + static_cast<std::ptrdiff_t>(count), both.begin());
  return both;
}

Removal without(Removal list, const Removal& unwanted) {
  std::erase_if(list, [&](std::size_t setting) { return has(unwanted, setting); });
  return list;
}

class Bisector {
 public:
  Bisector(const std::vector<int>& ranks, const RunOutcome& first, const Bench& bench)
      : ranks_(ranks), bench_(bench), first_(first), seen_{{{}, {first}}} {}

  Bisection run() {
    try {
      const Removal culprits = fewest_of(passing_removal());
      confirm(culprits);
      result_.culprits = culprits;
      result_.end = SearchEnd::found;
      find_partners();
    } catch (const Stop& stop) {
      if (result_.culprits.empty()) result_.end = stop.end;
      if (result_.end == SearchEnd::unfinished) take_what_is_confirmed();
    }
    return result_;
  }

 private:
  using Test = std::function<bool(const RunOutcome&)>;

  bool side_by_side() const { return bench_.width > 1; }

  /// At the deadline, one setting may have been shown both ways, only not as often as planned.
  void take_what_is_confirmed() {
    // A user's program is likelier to be flaky than the doctor's own experiments.
    const std::size_t least = side_by_side() ? 1 : 2;
    for (const auto& [removal, outcomes] : seen_) {
      const std::size_t times = std::min(outcomes.size(), seen_.at({}).size());
      if (removal.size() != 1 || !outcomes.front().passed || times < least) continue;
      result_.end = SearchEnd::found;
      result_.culprits = removal;
      result_.confirmations = static_cast<int>(times);
      return;
    }
  }

  void run_all(const std::vector<Removal>& removals) {
    for (auto next = removals.begin(); next != removals.end();) {
      const auto count = std::min(static_cast<std::ptrdiff_t>(bench_.width), removals.end() - next);
      const std::vector<Removal> batch(next, next + count);
      next += count;
      const auto outcomes = bench_.run(batch);
      if (!outcomes) throw Stop{SearchEnd::unfinished};
      bool contradicts = false;
      for (std::size_t i = 0; i < batch.size(); ++i) {
        std::vector<RunOutcome>& seen = seen_[batch[i]];
        seen.push_back(outcomes->at(i));
        result_.runs.push_back({static_cast<int>(batch[i].size()), seen.back().passed});
        contradicts |= seen.back().passed != seen.front().passed;
      }
      if (contradicts) throw Stop{SearchEnd::not_repeatable};
    }
  }

  RunOutcome outcome_of(const Removal& removal) {
    if (!seen_.contains(removal)) run_all({removal});
    return seen_.at(removal).front();
  }

  /// The fewest of the list's first settings that pass the test when they are removed with `base`.
  /// The whole list does, and `base` alone does not.
  std::size_t boundary(const Removal& base, const Removal& list, const Test& test) {
    std::size_t low = 0;
    std::size_t high = list.size();
    while (true) {
      for (const auto& [removal, outcomes] : seen_) {
        const std::size_t count = removal.size();
        if (count <= base.size() + low || count >= base.size() + high) continue;
        if (removal != joined(base, list, count - base.size())) continue;
        (test(outcomes.front()) ? high : low) = count - base.size();
      }
      if (high - low <= 1) return high;
      // More parts save little time for their runs, unless they end the search.
      constexpr std::size_t usual_parts = 5;
      std::size_t parts = high - low;
      if (parts > bench_.width + 1) parts = std::min(bench_.width + 1, usual_parts);
      std::vector<Removal> batch;
      for (std::size_t part = 1; part < parts; ++part) {
        batch.push_back(joined(base, list, low + (high - low) * part / parts));
      }
      run_all(batch);
    }
  }

  /// Takes away one rank after the other, down to a bare environment. Empty where none passes.
  Removal first_passing_cut(const Removal& list) {
    std::vector<Removal> cuts;
    for (std::size_t count = 1; count <= list.size(); ++count) {
      if (count == list.size() || ranks_[list[count]] != ranks_[list[count - 1]]) {
        cuts.push_back(joined({}, list, count));
      }
    }
    // It must fail once more, before anything is made of a pass.
    std::vector<Removal> batch;
    if (seen_.at({}).size() < 2) batch.emplace_back();
    // Where the error points to one setting, that is confirmed in the very first round.
    if (side_by_side() && batch.size() == 1 && cuts.size() > 1 && cuts.front().size() == 1 &&
        ranks_[list.front()] >= telling_rank) {
      run_all(with_missing_runs({barest_with(cuts.front())}, cuts.front(), bench_.confirmations));
      if (outcome_of(cuts.front()).passed) return cuts.front();
      batch.clear();
    }
    for (const Removal& cut : cuts) {
      if (side_by_side() && batch.size() < bench_.width && !seen_.contains(cut)) {
        batch.push_back(cut);
      }
    }
    // Places to spare go to the likeliest settings.
    for (std::size_t count = 1; count < std::min(list.size(), bench_.width); ++count) {
      const Removal few = joined({}, list, count);
      if (batch.size() < bench_.width && !seen_.contains(few)) add_once(batch, few);
    }
    run_all(batch);
    for (const Removal& cut : cuts) {
      if (outcome_of(cut).passed) return cut;
    }
    return {};
  }

  /// For a program that fails without a word: its failures can't be told apart, but removing only a
  /// part of the settings may spare the one that it needs.
  Removal passing_part(const Removal& list) {
    constexpr std::size_t parts = 4;
    for (std::size_t part = 0; part < parts; ++part) {
      Removal some = without(joined({}, list, list.size() * (part + 1) / parts),
                             joined({}, list, list.size() * part / parts));
      if (outcome_of(some).passed) return some;
    }
    return {};
  }

  /// Where a bare environment fails in another way, the program needs some setting. Each such one
  /// is found and left in place.
  Removal passing_removal() {
    Removal list(ranks_.size());
    std::iota(list.begin(), list.end(), 0);
    const Test differs = [&](const RunOutcome& outcome) {
      return outcome.passed || outcome.gist != first_.gist;
    };
    for (int needed = 0; needed <= most_needed_settings; ++needed) {
      if (Removal cut = first_passing_cut(list); !cut.empty()) return cut;
      if (differs(seen_.at({}).back()) || !differs(outcome_of(list))) break;
      const std::size_t count = boundary({}, list, differs);
      for (const Removal& removal : {joined({}, list, count), Removal{list[count - 1]}}) {
        if (outcome_of(removal).passed) return removal;
      }
      list = without(list, {list[count - 1]});
    }
    if (!contains(first_.gist, '\n')) {
      if (Removal part = passing_part(list); !part.empty()) return part;
    }
    throw Stop{SearchEnd::not_environment};
  }

  /// Of a list whose removal passes, only those that must go.
  Removal fewest_of(Removal list) {
    Removal found;
    while (found.size() < most_culprits) {
      const std::size_t count = boundary(found, list, &RunOutcome::passed);
      found = joined(found, {list[count - 1]}, 1);
      list.resize(count - 1);
      // Most often this is all. Its confirmation then costs no round of its own.
      if (side_by_side() && found.size() == 1) {
        run_all(with_missing_runs({barest_with(found)}, found, bench_.confirmations));
      }
      if (outcome_of(found).passed) return found;
    }
    throw Stop{SearchEnd::unfinished};
  }

  /// Adds what it takes to have seen so many runs without the culprits, and as many with each.
  std::vector<Removal> with_missing_runs(std::vector<Removal> batch, const Removal& culprits,
                                         int times) {
    std::erase_if(batch, [&](const Removal& removal) { return seen_.contains(removal); });
    std::vector<Removal> ways{culprits};
    for (const std::size_t culprit : culprits) ways.push_back(without(culprits, {culprit}));
    for (const Removal& way : ways) {
      const auto seen = seen_.contains(way) ? std::ssize(seen_.at(way)) : 0;
      for (auto count = seen; count < times; ++count) batch.push_back(way);
    }
    return batch;
  }

  void confirm(const Removal& culprits) {
    if (side_by_side()) run_all(with_missing_runs({}, culprits, bench_.confirmations));
    for (int times = 1; times <= bench_.confirmations; ++times) {
      std::vector<Removal> batch = with_missing_runs({}, culprits, times);
      const bool too_many = result_.runs.size() + batch.size() >= usual_most_runs && times > 4;
      if (!batch.empty() && (too_many || (times > 2 && bench_.is_late()))) break;
      // Not strictly in turn, or a program that fails every second time would fit.
      if (times % 3 == 0) std::ranges::reverse(batch);
      run_all(batch);
      result_.confirmations = times;
    }
    for (const std::size_t culprit : culprits) {
      if (outcome_of(without(culprits, {culprit})).passed) throw Stop{SearchEnd::not_repeatable};
    }
  }

  /// All that may go without harm, but for these.
  Removal barest_with(const Removal& kept) const {
    Removal all;
    for (std::size_t setting = 0; setting < ranks_.size(); ++setting) {
      if (ranks_[setting] >= 0 && !has(kept, setting)) all.push_back(setting);
    }
    return all;
  }

  /// Where the culprit passes in a bare environment, it does harm only together with others.
  void find_partners() {
    if (result_.culprits.size() > 1) return;
    Removal kept = result_.culprits;
    while (result_.partners.size() < most_partners) {
      const Removal others = barest_with(kept);
      if (others.empty() || (!seen_.contains(others) && bench_.is_late())) return;
      if (!outcome_of(others).passed) return;
      const Removal partner{others[boundary({}, others, &RunOutcome::passed) - 1]};
      run_all({partner, partner});
      if (!outcome_of(partner).passed) return;
      append(result_.partners, partner);
      append(kept, partner);
    }
  }

  const std::vector<int>& ranks_;
  const Bench& bench_;
  const RunOutcome& first_;
  std::map<Removal, std::vector<RunOutcome>> seen_;
  Bisection result_;
};

}  // namespace

Bisection bisect(const std::vector<int>& ranks, const RunOutcome& first, const Bench& bench) {
  return Bisector(ranks, first, bench).run();
}

}  // namespace doctor::engine
