#include "engine/bisection.hpp"

#include <random>

#include "support/support.hpp"

namespace doctor::testing {
namespace {

using engine::Bisection;
using engine::Removal;

constexpr std::size_t setting_count = 200;

/// Gives the error of a program that runs without these settings; empty where it passes.
using Program = std::function<std::string(const Removal&)>;

engine::RunOutcome outcome_for(const std::string& error) {
  return {error.empty(), error, "exit code 1\n" + error};
}

// As in a real shell: a few that GPU programs read, many plain ones, and the search paths.
std::vector<int> usual_ranks() {
  std::vector<int> ranks(setting_count, 0);
  std::fill_n(ranks.begin(), 10, 1);
  std::fill_n(ranks.rbegin(), 12, -1);
  return ranks;
}

Bisection bisected(const Program& program, std::size_t width = 1, std::size_t most_runs = 1000) {
  std::size_t runs = 0;
  const auto run_all = [&](const std::vector<Removal>& removals) {
    REQUIRE(removals.size() <= width);
    runs += removals.size();
    std::optional<std::vector<engine::RunOutcome>> outcomes;
    if (runs > most_runs) return outcomes;
    outcomes.emplace();
    for (const Removal& removal : removals) outcomes->push_back(outcome_for(program(removal)));
    return outcomes;
  };
  static const std::vector<int> ranks = usual_ranks();
  return engine::bisect(ranks, outcome_for("bad"), {run_all, width, width == 1 ? 6 : 3});
}

Program broken_by(const Removal& fatal) {
  return [fatal](const Removal& removed) {
    const auto is_removed = [&](std::size_t setting) { return has(removed, setting); };
    return std::ranges::all_of(fatal, is_removed) ? "" : "bad";
  };
}

TEST_CASE("one bad setting among 200 takes at most 30 runs, wherever it stands") {
  for (std::size_t bad = 0; bad < setting_count; ++bad) {
    for (const std::size_t width : {1U, 2U, 8U}) {
      INFO(bad, " at width ", width);
      const Bisection found = bisected(broken_by({bad}), width);
      CHECK(found.culprits == Removal{bad});
      CHECK(found.partners.empty());
      CHECK(found.runs.size() + 1 <= 30);
      CHECK(found.confirmations >= 3);
    }
  }
}

TEST_CASE("settings that are each fatal are all found") {
  for (const Removal& fatal : {Removal{0, 199}, Removal{70, 71}, Removal{3, 90, 195}}) {
    for (const std::size_t width : {1U, 8U}) {
      CHECK(bisected(broken_by(fatal), width).culprits == fatal);
    }
  }
}

TEST_CASE("of two that are fatal only together, one is removed and both are named") {
  const Bisection found = bisected(
      [](const Removal& removed) { return has(removed, 40U) || has(removed, 150U) ? "" : "bad"; });
  CHECK(found.culprits == Removal{40});
  CHECK(found.partners == Removal{150});
}

TEST_CASE("a setting that the program needs is left in place") {
  for (const std::size_t needed : {2U, 30U, 150U, 195U}) {
    for (const bool is_missed_first : {false, true}) {
      INFO(needed, " ", is_missed_first);
      const Bisection found = bisected([&](const Removal& removed) {
        const bool is_bad = !has(removed, 100U);
        if (has(removed, needed) && (is_missed_first || !is_bad)) return "it needs a setting";
        return is_bad ? "bad" : "";
      });
      CHECK(found.culprits == Removal{100});
    }
  }
}

TEST_CASE("a failure that no setting causes takes few runs, and has no culprit") {
  const Bisection found = bisected([](const Removal&) { return "bad"; });
  CHECK(found.end == SearchEnd::not_environment);
  CHECK(found.runs.size() <= 4);
}

TEST_CASE("a program that fails in any short rhythm has no culprit") {
  for (unsigned period = 2; period <= 7; ++period) {
    // Each bit says whether that run fails. The user's own run was the first.
    for (unsigned pattern = 1; pattern < (1U << period); pattern += 2) {
      unsigned run = 0;
      const auto program = [&](const Removal&) {
        return ((pattern >> (++run % period)) & 1U) != 0 ? "bad" : "";
      };
      CHECK_MESSAGE(bisected(program).culprits.empty(), period, " ", pattern);
    }
  }
}

TEST_CASE("a program that fails by chance gets a culprit in under one of 500 searches") {
  for (const unsigned percent : {30U, 50U, 70U}) {
    std::mt19937 random(percent);
    int blamed = 0;
    for (int search = 0; search < 600; ++search) {
      const auto program = [&](const Removal&) { return random() % 100 < percent ? "bad" : ""; };
      if (!bisected(program).culprits.empty()) ++blamed;
    }
    CHECK_MESSAGE(blamed < 2, percent);
  }
}

TEST_CASE("at the deadline, only what was shown both ways is named") {
  bool was_found = false;
  for (std::size_t most_runs = 0; most_runs < 30; ++most_runs) {
    const Bisection found = bisected(broken_by({77}), 1, most_runs);
    was_found = found.end == SearchEnd::found;
    CHECK((was_found || found.end == SearchEnd::unfinished));
    CHECK(found.culprits == (was_found ? Removal{77} : Removal{}));
    CHECK((!was_found || found.confirmations >= 2));
  }
  CHECK(was_found);
}

}  // namespace
}  // namespace doctor::testing
