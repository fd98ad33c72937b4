#include "engine/proof.hpp"

#include "model/facts/machine.hpp"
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

class Prover {
 public:
  Prover(const Facts& facts, const CheckList& selected, const Diagnosis& first,
         const TrialSource& trial)
      : base_(facts), selected_(selected), trial_(trial), state_{{}, facts, first} {}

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

  bool all_pass(const Keywords& checks) const {
    return std::ranges::all_of(checks, [&](const std::string& id) {
      return state_.diagnosis.status_of(id) == CheckStatus::pass ||
             state_.diagnosis.status_of(id) == CheckStatus::warn;
    });
  }

  // A later fault that this entry's fix solved too had the same root, and its own fix could undo
  // this one.
  void absorb_fixed(std::size_t index) {
    for (std::size_t later = entries_.size(); --later > index;) {
      if (!is_gone(entries_[later]) || !all_pass(entries_[later].cause.failed_checks)) continue;
      RootCause& root = entries_[index].cause;
      const RootCause& consequence = entries_[later].cause;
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
    if (present == nullptr || !has_fix_to_try(present->finding)) return;
    Finding finding = present->finding;
    spell_commands(finding, state_.facts);
    std::vector<Fix>& fixes = entries_[index].cause.finding.fixes;
    fixes.clear();
    std::optional<State> fixed;
    for (const Fix& fix : finding.fixes) {
      if (fix.change().empty()) fixes.push_back(fix);
      if (fix.change().empty() || fixed) continue;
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
    if (fixes.empty()) {
      fixes.push_back({.description = "The usual change of environment was tried, and does not "
                                      "help here. Attach this report to a ticket.",
                       .commands = {"cuda-doctor -o cuda-doctor.json"}});
    }
    if (!fixed) return;
    entries_[index].applied = true;
    state_ = std::move(*fixed);
    take_new_causes(index + 1);
    absorb_fixed(index);
  }

  std::optional<State> attempt(const EnvironmentChange& change) {
    State next{state_.change.followed_by(change)};
    if (++trials_ > most_trials) return std::nullopt;
    const auto facts = trial_(next.change);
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

  // The fault must go, and nothing that passed may fail for a reason that no further fix is known
  // for.
  bool helps(const RootCause& cause, const State& tried) const {
    if (tried.diagnosis.find(cause.finding) != nullptr) return false;
    return !std::ranges::any_of(tried.diagnosis.causes, [&](const RootCause& other) {
      if (other.finding.severity != Severity::error || has_fix_to_try(other.finding) ||
          state_.diagnosis.find(other.finding) != nullptr) {
        return false;
      }
      const bool same_again = other.finding.cause == cause.finding.cause;
      return same_again || std::ranges::all_of(other.failed_checks, [&](const std::string& id) {
               return state_.diagnosis.status_of(id) == CheckStatus::pass;
             });
    });
  }

  /// Marks the entry's fix by what the last state shows. False where the trials showed its cause to
  /// be a wrong guess.
  bool settle(Entry& entry) const {
    if (!entry.applied) return true;
    const Diagnosis& last = state_.diagnosis;
    Finding& finding = entry.cause.finding;
    Fix& fix = finding.fixes.front();
    const Keywords& failed =
        entry.cause.failed_checks.empty() ? finding.checks : entry.cause.failed_checks;
    fix.verified = all_pass(failed);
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
  const TrialSource& trial_;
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
                  const TrialSource& trial) {
  return Prover(facts, selected, first, trial).run();
}

}  // namespace doctor::engine
