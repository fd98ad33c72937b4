#include "logs/confirmation.hpp"

#include <algorithm>

#include "logs/cause_tests.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::logs {
namespace {

const CauseTest* decider_for(const Finding& finding) {
  return cause_test_of(*enum_named<Cause>(finding.cause));
}

Strings checks_that_decide(const Finding& finding) {
  const CauseTest* cause_test = decider_for(finding);
  return cause_test == nullptr ? Strings{} : split(cause_test->checks, ' ');
}

bool is_ruled_out(const Finding& candidate, const Report& machine) {
  const Strings ids = checks_that_decide(candidate);
  return !ids.empty() && std::ranges::all_of(ids, [&](const std::string& id) {
    return std::ranges::any_of(machine.checks, [&](const CheckResult& check) {
      return check.id == id && check.status == CheckStatus::pass;
    });
  });
}

/// That some library, module or header is missing here does not confirm that the log's one is.
bool about_the_same(const Finding& candidate, const Finding& live) {
  if (candidate.cause != live.cause) return false;
  const bool one_of_many = live.is(Cause::library_not_found) ||
                           live.is(Cause::python_module_missing) ||
                           live.is(Cause::toolkit_incomplete);
  if (!one_of_many || candidate.subjects.empty()) return true;
  const std::string words = live.summary + join(live.evidence, " ");
  return std::ranges::any_of(candidate.subjects, [&](const Subject& subject) {
    return contains(words, subject.id) || has(live.subjects, subject);
  });
}

/// The machine's finding for one of the candidates, with the log's lines before its own evidence.
std::optional<Finding> confirmed_among(const Candidates& candidates, const Report& machine) {
  for (const Finding& live : machine.findings) {
    const Finding* candidate =
        first_where(candidates, [&](const Finding& one) { return about_the_same(one, live); });
    if (candidate == nullptr) continue;
    Finding confirmed = live;
    confirmed.severity = candidate->severity;
    confirmed.evidence = candidate->evidence;
    for (const std::string& line : live.evidence) confirmed.because(line);
    if (confirmed.fixes.empty()) confirmed.fixes = candidate->fixes;
    return confirmed;
  }
  return std::nullopt;
}

/// Narrows one failure's candidates, and returns what to say about it.
std::string weigh(Candidates& candidates, const Report& machine, Keywords& checks_used) {
  if (auto confirmed = confirmed_among(candidates, machine)) {
    append(checks_used, confirmed->checks);
    candidates = {std::move(*confirmed)};
    return formatted("This machine confirms {}. If the log comes from another, add --offline.",
                     candidates.front().cause);
  }
  Strings ruled_out;
  for (const Finding& candidate : candidates) {
    if (!is_ruled_out(candidate, machine)) continue;
    for (const std::string& id : checks_that_decide(candidate)) checks_used.emplace_back(id);
    ruled_out.push_back(candidate.cause);
  }
  if (ruled_out.empty())
    return formatted("This machine's checks neither confirm nor rule out {}.",
                     candidates.front().cause);
  if (ruled_out.size() == candidates.size()) {
    return formatted(
        "Ruled out here and now: {}. So the log comes from another machine, shell or time; run "
        "cuda-doctor there.",
        join(ruled_out, ", "));
  }
  // What is ruled out here may still hold where the log was made, so it only moves down.
  std::stable_partition(candidates.begin(), candidates.end(),
                        [&](const Finding& one) { return !has(ruled_out, one.cause); });
  return formatted(
      "Ruled out here and now: {}. If the log comes from another machine, add --offline.",
      join(ruled_out, ", "));
}

}  // namespace

bool machine_can_decide(const Explanation& explanation) {
  return std::ranges::any_of(explanation.failures, [](const Candidates& candidates) {
    return std::ranges::any_of(
        candidates, [](const Finding& finding) { return decider_for(finding) != nullptr; });
  });
}

Report report_against(Explanation explanation, const Report& machine) {
  Keywords checks_used;
  for (Candidates& candidates : explanation.failures)
    add_once(explanation.remarks, weigh(candidates, machine, checks_used));
  explanation.machine_examined = true;
  Report report = report_of(explanation);
  for (const CheckResult& check : machine.checks) {
    if (has(checks_used, check.id)) report.checks.push_back(check);
  }
  report.host = machine.host;
  report.record = machine.record;
  return report;
}

}  // namespace doctor::logs
