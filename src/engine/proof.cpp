#include "engine/proof.hpp"

#include <utility>

#include "checks/settings/culprits.hpp"
#include "knowledge/causes.hpp"
#include "model/facts/all.hpp"
#include "util/lists.hpp"

namespace doctor::engine {
namespace {

using checks::check_with_id;
using checks::CheckId;

// More than any real machine needs; it bounds a run in which each fix uncovers another.
constexpr int most_trials = 16;

struct State {
  EnvironmentChange change;
  Facts facts;
  Diagnosis diagnosis;
};

bool has_fix_to_try(const Finding& finding) {
  return std::ranges::any_of(finding.fixes, [](const Fix& fix) { return !fix.change().empty(); });
}

// General advice may unset the whole variable of which the first fix, tried, changes only a part.
void drop_rougher_fixes(std::vector<Fix>& fixes) {
  for (const auto& setting : VariableChanges(fixes.front().environment)) {
    const Strings unset{"unset " + setting.first};
    std::erase_if(fixes,
                  [&](const Fix& fix) { return fix.change().empty() && fix.commands == unset; });
  }
}

class Prover {
 public:
  Prover(const Facts& facts, const CheckList& selected, const Diagnosis& first,
         const Sources& sources)
      : base_(facts), selected_(selected), sources_(sources), state_{{}, facts, first} {}

  Proof run() {
    // A healthy machine pays nothing: a note alone is not worth a trial.
    const bool unwell = std::ranges::any_of(state_.diagnosis.causes, [](const RootCause& cause) {
      return cause.finding.severity != Severity::note && !cause.finding.only_if_needed;
    });
    take_new_causes(0);
    for (std::size_t i = 0; unwell && i < entries_.size(); ++i) try_fixes(i);
    Proof proof;
    for (Entry& entry : entries_) {
      if (settle(entry)) proof.causes.push_back(entry.cause);
      if (entry.applied && entry.cause.finding.fixes.front().verified) {
        proof.proven = proof.proven.followed_by(entry.cause.finding.fixes.front().change());
      }
    }
    return proof;
  }

 private:
  struct Entry {
    RootCause cause;
    bool applied = false;  ///< Its first fix is part of the present state.
  };

  // What a fix uncovers comes right after it, in the report and in the trials.
  void take_new_causes(std::size_t place) {
    for (const RootCause& cause : state_.diagnosis.causes) {
      const auto is_same = [&](const Entry& entry) {
        return entry.cause.finding.same_fault(cause.finding);
      };
      if (std::ranges::any_of(entries_, is_same)) continue;
      Entry fresh{cause};
      spell_commands(fresh.cause.finding, state_.facts);
      // One cause that lasts through a change may be worded around other files.
      auto* reworded = first_where(entries_, [&](const Entry& entry) {
        return is_gone(entry) && entry.cause.finding.cause == cause.finding.cause;
      });
      if (reworded != nullptr) {
        *reworded = fresh;
        continue;
      }
      if (!state_.change.empty()) {
        fresh.cause.finding.because("this shows only once the fixes above are made");
      }
      entries_.insert(entries_.begin() + static_cast<std::ptrdiff_t>(place++), fresh);
    }
  }

  bool is_gone(const Entry& entry) const {
    return !entry.applied && state_.diagnosis.find(entry.cause.finding) == nullptr;
  }

  bool exercise_passes(const Keyword& experiment) const {
    const auto* imports = state_.facts.find<PythonImports>();
    const ImportRun* run = imports != nullptr ? imports->run_of(experiment) : nullptr;
    return run != nullptr && run->passed();
  }

  // One check judges all the packages, so another's fault may keep it failing.
  bool all_pass(const Keywords& checks, const Finding& finding) const {
    const auto passes = [&](const Keyword& experiment) { return exercise_passes(experiment); };
    return std::ranges::all_of(checks, [&](const std::string& id) {
      const CheckStatus status = state_.diagnosis.status_of(id);
      if (status == CheckStatus::pass || status == CheckStatus::warn) return true;
      return id == check_with_id(CheckId::python_import).id &&
             std::ranges::any_of(finding.experiments, passes);
    });
  }

  // A later fault that this entry's fix solved too had the same root, and its own fix could undo
  // this one.
  void absorb_fixed(std::size_t index) {
    for (std::size_t later = entries_.size(); --later > index;) {
      const RootCause& consequence = entries_[later].cause;
      if (!is_gone(entries_[later]) || !all_pass(consequence.failed_checks, consequence.finding)) {
        continue;
      }
      RootCause& root = entries_[index].cause;
      for (const Keyword& experiment : consequence.finding.experiments) {
        add_once(root.finding.experiments, experiment);
      }
      root.finding.because("the same fix solves this: " + consequence.finding.summary);
      root.finding.severity = std::min(root.finding.severity, consequence.finding.severity);
      for (const std::string& id : consequence.finding.checks) add_once(root.finding.checks, id);
      for (const checks::Scope scope : consequence.scopes) add_once(root.scopes, scope);
      entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(later));
    }
  }

  void try_fixes(std::size_t index) {
    // Its fixes are taken from the present state, so that they build on those already applied.
    const RootCause* present = state_.diagnosis.find(entries_[index].cause.finding);
    if (present == nullptr) return;
    bool has_searched = false;
    const auto finds_culprit = [&] {
      return !std::exchange(has_searched, true) && blame_setting(index, RootCause(*present));
    };
    if (!has_fix_to_try(present->finding)) {
      finds_culprit();
      return;
    }
    Finding finding = present->finding;
    spell_commands(finding, state_.facts);
    std::vector<Fix>& fixes = entries_[index].cause.finding.fixes;
    fixes.clear();
    std::optional<State> fixed;
    for (const Fix& fix : finding.fixes) {
      if (fix.change().empty()) fixes.push_back(fix);
      if (fix.change().empty() || fixed) continue;
      if (fix.is_way_around && finds_culprit()) return;
      std::optional<State> tried = attempt(fix.change());
      if (!tried) {
        fixes.push_back(fix);
        if (trials_ > most_trials) {
          entries_[index].cause.finding.because(
              formatted("not every fix was tried: a run makes at most {} trials", most_trials));
        }
      } else if (helps(*present, *tried)) {
        fixes.insert(fixes.begin(), fix);
        fixed = std::move(tried);
      }
    }
    if (!fixed && finds_culprit()) return;
    if (fixes.empty()) {
      fixes.push_back({.description = "The usual change of environment was tried, and does not "
                                      "help here. Attach this report to a ticket.",
                       .commands = {"cuda-doctor -o cuda-doctor.json"}});
    }
    if (fixed) drop_rougher_fixes(fixes);
    if (fixed) move_on(index, std::move(*fixed));
  }

  void move_on(std::size_t index, State fixed) {
    entries_[index].applied = true;
    state_ = std::move(fixed);
    take_new_causes(index + 1);
    absorb_fixed(index);
  }

  Keyword quickest_of(const Keywords& experiments) const {
    const PythonImports imports = state_.facts.get<PythonImports>().value_or({});
    return std::ranges::min(experiments, {}, [&](const Keyword& experiment) {
      const ImportRun* run = imports.run_of(experiment);
      return run != nullptr ? run->duration_ms : 0;
    });
  }

  /// True where a search has found the culprit, whose finding then takes the entry's place.
  bool blame_setting(std::size_t index, const RootCause& present) {
    const Finding& symptom = present.finding;
    if (symptom.experiments.empty() || knowledge::is_beyond_settings(symptom.cause)) return false;
    const auto search =
        sources_.search(quickest_of(symptom.experiments), state_.change, state_.facts);
    if (!search) return false;
    Finding& finding = entries_[index].cause.finding;
    if (search->end != SearchEnd::found) {
      finding.because(checks::search_in_vain(*search));
      return false;
    }
    finding = checks::blame_settings(state_.facts, *search, symptom);
    if (!state_.change.empty()) finding.because("this was tested with the fixes above made");
    spell_commands(finding, state_.facts);
    // The search has proven the fix. The trial shows what else it solves, uncovers or breaks.
    std::optional<State> tried = attempt(search->fix);
    if (tried && harms(*tried)) {
      finding.fixes.front().verified = false;
      finding.fixes.front().proof = "this fault then goes, but another check fails";
      return true;
    }
    entries_[index].applied = true;
    if (tried) move_on(index, std::move(*tried));
    return true;
  }

  std::optional<State> attempt(const EnvironmentChange& change) {
    State next{state_.change.followed_by(change)};
    if (++trials_ > most_trials) return std::nullopt;
    const auto facts = sources_.trial(next.change);
    if (!facts) return std::nullopt;
    next.facts = base_.overlaid(*facts);
    // What was not read before can't be compared, and a fault in it is not one that a fix
    // uncovered.
    for (FactId id = 0; id < fact_keys.size(); ++id) {
      if (base_.slot(id).is_unknown()) next.facts.slot(id) = base_.slot(id);
    }
    next.diagnosis = diagnose(next.facts, selected_);
    return next;
  }

  // Whether something that passed now fails, or the `old` cause is back in other words, and no
  // further fix is known for that.
  bool harms(const State& tried, const Keyword& old = {}) const {
    return std::ranges::any_of(tried.diagnosis.causes, [&](const RootCause& other) {
      if (other.finding.severity != Severity::error || has_fix_to_try(other.finding) ||
          state_.diagnosis.find(other.finding) != nullptr) {
        return false;
      }
      return other.finding.cause == old ||
             std::ranges::all_of(other.failed_checks, [&](const std::string& id) {
               return state_.diagnosis.status_of(id) == CheckStatus::pass;
             });
    });
  }

  bool helps(const RootCause& cause, const State& tried) const {
    return tried.diagnosis.find(cause.finding) == nullptr && !harms(tried, cause.finding.cause);
  }

  /// Marks the entry's fix by what the last state shows. False where the trials showed its cause to
  /// be a wrong guess.
  bool settle(Entry& entry) const {
    if (!entry.applied || !entry.cause.finding.culprits.empty()) return true;
    const Diagnosis& last = state_.diagnosis;
    Finding& finding = entry.cause.finding;
    Fix& fix = finding.fixes.front();
    const Keywords& failed =
        entry.cause.failed_checks.empty() ? finding.checks : entry.cause.failed_checks;
    fix.verified = all_pass(failed, finding);
    if (!fix.verified) {
      fix.proof = "this fault then goes, but others remain";
      return finding.confidence == Confidence::confirmed ||
             !std::ranges::any_of(failed, [&](const std::string& id) {
               return last.status_of(id) == CheckStatus::fail;
             });
    }
    finding.confidence = Confidence::confirmed;
    const bool about_running =
        has(entry.cause.scopes, checks::Scope::run) || has(entry.cause.scopes, checks::Scope::both);
    if (about_running && last.status_of(CheckId::kernel_run_ptx) == CheckStatus::pass) {
      fix.proof = "the test kernel then runs";
    } else if (has(failed, check_with_id(CheckId::python_import).id)) {
      fix.proof = "the packages then import and work";
    } else if (has(failed, check_with_id(CheckId::kernel_compile_nvcc).id)) {
      fix.proof = "the test kernel then builds";
    } else {
      fix.proof = formatted("{} then passes", failed.front());
    }
    return true;
  }

  const Facts& base_;
  const CheckList& selected_;
  const Sources& sources_;
  State state_;
  std::vector<Entry> entries_;
  int trials_ = 0;
};

}  // namespace

void spell_commands(Finding& finding, const Facts& facts) {
  const Session session = facts.get<Session>().value_or({});
  const bool windows = facts.get<Platform>().value_or({}).os == System::windows;
  for (Fix& fix : finding.fixes) {
    // Advice that knows only a GPU can't know that there is no sudo.
    for (std::string& command : fix.commands) {
      if (windows && command.starts_with("sudo ")) command = after(command, " ");
    }
    if (!fix.commands.empty()) continue;
    for (const auto& [name, value] : fix.environment) {
      fix.commands.push_back(set_variable_command(session.shell, name, value, session.value(name)));
    }
    if (fix.lifts_address_limit) fix.commands.push_back(lift_address_limit_command(session.shell));
  }
}

Proof prove_fixes(const Facts& facts, const CheckList& selected, const Diagnosis& first,
                  const Sources& sources) {
  return Prover(facts, selected, first, sources).run();
}

}  // namespace doctor::engine
