#include "engine/diagnosis.hpp"

#include <list>
#include <map>

#include "knowledge/causes.hpp"
#include "util/lists.hpp"

namespace doctor::engine {
namespace {

using checks::Check;

struct Outcome {
  Verdict verdict;
  std::vector<RootCause*> causes;  ///< Those that this check found, or is blocked or explained by.
  const Check* blocker = nullptr;  ///< The check at the start of the trouble, where this one gives
                                   ///< nothing to go on from.
};

// One GPU's fault explains nothing on another.
bool concerns_same_gpu(const Finding& symptom, const Finding& cause) {
  const auto is_gpu = [](const Subject& subject) { return subject.kind == SubjectKind::gpu; };
  const Subject* gpu = first_where(symptom.subjects, is_gpu);
  return gpu == nullptr || !std::ranges::any_of(cause.subjects, is_gpu) ||
         has(cause.subjects, *gpu);
}

// A busy GPU is only a warning, and still the reason why a kernel did not run.
bool can_explain(const Finding& finding) {
  return finding.severity == Severity::error || finding.is(Cause::device_busy);
}

class Judge {
 public:
  explicit Judge(const Facts& facts) : facts_(facts) {}

  const Outcome& outcome_of(const Check& check) {
    if (const auto known = outcomes_.find(&check); known != outcomes_.end()) return known->second;
    Outcome outcome = judge(check);
    return outcomes_[&check] = std::move(outcome);
  }

 private:
  Outcome judge(const Check& check) {
    for (const Check* earlier : checks_named(check.after)) {
      const Outcome& before = outcome_of(*earlier);
      if (before.blocker == nullptr) continue;
      std::vector<RootCause*> causes = before.causes;
      std::erase_if(causes, [](const RootCause* cause) { return !can_explain(cause->finding); });
      const std::string_view lacking =
          before.blocker->provides.empty() ? earlier->provides : before.blocker->provides;
      return {skip("not checked: needs {}", lacking), causes, before.blocker};
    }
    Outcome outcome{check.judge(facts_)};
    if (outcome.verdict.status == CheckStatus::fail || outcome.verdict.status == CheckStatus::error)
      outcome.blocker = &check;
    if (outcome.verdict.status == CheckStatus::skip) explain(check, Finding(), outcome);
    bool own_failure = false;
    for (const Finding& finding : outcome.verdict.findings) {
      if (finding.symptom && explain(check, finding, outcome)) continue;
      own_failure |= finding.severity == Severity::error;
      outcome.causes.push_back(keep(check, finding));
    }
    if (outcome.verdict.status == CheckStatus::fail && !own_failure) take_explanation(outcome);
    if (outcome.verdict.status == CheckStatus::fail ||
        outcome.verdict.status == CheckStatus::warn) {
      for (RootCause* cause : outcome.causes) add_once(cause->failed_checks, std::string(check.id));
    }
    return outcome;
  }

  bool explain(const Check& check, const Finding& symptom, Outcome& outcome) {
    bool explained = false;
    for (const Check* other : checks_named(check.explained_by)) {
      const Outcome& explainer = outcome_of(*other);
      if (explainer.verdict.status == CheckStatus::skip) continue;
      for (RootCause* cause : explainer.causes) {
        if (!can_explain(cause->finding) || !concerns_same_gpu(symptom, cause->finding)) continue;
        add_once(outcome.causes, cause);
        if (!explained) outcome.blocker = explainer.blocker != nullptr ? explainer.blocker : other;
        explained = true;
      }
    }
    return explained;
  }

  static void take_explanation(Outcome& outcome) {
    const auto* error = first_where(outcome.causes, [](const RootCause* cause) {
      return cause->finding.severity == Severity::error;
    });
    outcome.verdict.summary = (error != nullptr ? *error : outcome.causes.front())->finding.summary;
    if (error == nullptr)
      outcome.verdict.status =
          outcome.verdict.partly_passed ? CheckStatus::warn : CheckStatus::error;
  }

  RootCause* keep(const Check& check, const Finding& finding) {
    auto* same = first_where(
        causes_, [&](const RootCause& cause) { return cause.finding.same_fault(finding); });
    if (same == nullptr) return &causes_.emplace_back(RootCause{finding, {check.scope}});
    add_once(same->scopes, check.scope);
    // One GPU's fault can show in several checks: the gravest words stand, with the evidence of
    // all.
    Finding merged = finding.severity < same->finding.severity ? finding : same->finding;
    for (const Finding* each : {&std::as_const(same->finding), &finding}) {
      for (const std::string& line : each->evidence) merged.because(line);
    }
    merged.checks = same->finding.checks;
    merged.only_if_needed = finding.only_if_needed && same->finding.only_if_needed;
    same->finding = merged;
    return same;
  }

  const Facts& facts_;
  std::map<const Check*, Outcome> outcomes_;
  std::list<RootCause> causes_;
};

std::int64_t duration_of(const Check& check, const Facts& facts) {
  std::int64_t longest = 0;
  for (FactId id = 0; id < fact_keys.size(); ++id) {
    if (check.rule.inputs.required[id]) longest = std::max(longest, facts.slot(id).duration_ms);
  }
  return longest;
}

}  // namespace

CheckStatus Diagnosis::status_of(std::string_view id) const {
  const auto* result =
      first_where(checks, [&](const CheckResult& check) { return check.id == id; });
  return result != nullptr ? result->status : CheckStatus::skip;
}

const RootCause* Diagnosis::find(const Finding& finding) const {
  return first_where(causes,
                     [&](const RootCause& cause) { return cause.finding.same_fault(finding); });
}

Diagnosis diagnose(const Facts& facts, const CheckList& selected) {
  Judge judge(facts);
  std::vector<RootCause*> causes;
  for (const Check* check : selected) {
    for (RootCause* cause : judge.outcome_of(*check).causes) {
      add_once(causes, cause);
      add_once(cause->finding.checks, std::string(check->id));
    }
  }
  Diagnosis diagnosis;
  for (const Check& check : checks::all_checks()) {
    const Verdict& verdict = judge.outcome_of(check).verdict;
    diagnosis.checks.push_back(
        {std::string(check.id), verdict.status, verdict.summary, duration_of(check, facts)});
  }
  for (const RootCause* cause : causes) diagnosis.causes.push_back(*cause);
  std::stable_sort(
      diagnosis.causes.begin(), diagnosis.causes.end(), [](const RootCause& a, const RootCause& b) {
        return knowledge::fix_order(a.finding.cause) < knowledge::fix_order(b.finding.cause);
      });
  return diagnosis;
}

}  // namespace doctor::engine
