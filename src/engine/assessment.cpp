#include "engine/assessment.hpp"

#include "engine/node_results.hpp"
#include "model/facts/all.hpp"
#include "util/lists.hpp"

namespace doctor::engine {
namespace {

using checks::Scope;

struct CapabilityRule {
  Capability capability;
  Scope scope;
  std::string_view decisive_check;  ///< The one whose passing shows that it works.
};

constexpr CapabilityRule capability_rules[] = {
    {Capability::run, Scope::run, "kernel.run-ptx"},
    {Capability::build, Scope::build, "kernel.compile-nvcc"},
    {Capability::python, Scope::python, "python.packages"},
};

bool user_has_toolkit(const Facts& facts) {
  const Request request = facts.get<Request>().value_or({});
  const auto* toolkits = facts.find<Toolkits>();
  // Where the search did not finish, there may be one.
  if (toolkits == nullptr || !request.cuda_home.empty() || !request.ccbin.empty()) return true;
  return std::ranges::any_of(
             toolkits->all,
             [](const Toolkit& toolkit) { return toolkit.found_through(FoundBy::path); }) ||
         std::ranges::any_of(toolkits->settings,
                             [](const ToolkitSetting& setting) { return !setting.root.empty(); });
}

bool user_has_gpu_packages(const Facts& facts) {
  const Request request = facts.get<Request>().value_or({});
  const auto packages = facts.get<PythonPackages>();
  return packages ? !packages->gpu_packages.empty()
                  : !request.python.empty() || request.import_packages;
}

class Needs {
 public:
  Needs(const Facts& facts, const CheckList& selected)
      : asked_(facts.get<Request>().value_or({}).need) {
    const auto has_checks = [&](Scope scope) {
      return std::ranges::any_of(selected,
                                 [&](const checks::Check* check) { return check->scope == scope; });
    };
    const bool only_joint_checks =
        !has_checks(Scope::run) && !has_checks(Scope::build) && has_checks(Scope::both);
    if (asked_) {
      needed_ = *asked_;
      return;
    }
    if (has_checks(Scope::run) || only_joint_checks) needed_.push_back(Capability::run);
    if ((has_checks(Scope::build) || only_joint_checks) && user_has_toolkit(facts))
      needed_.push_back(Capability::build);
    if (has_checks(Scope::python) && user_has_gpu_packages(facts))
      needed_.push_back(Capability::python);
  }

  bool asked_for() const { return asked_.has_value(); }
  bool operator()(Capability capability) const { return has(needed_, capability); }
  bool operator()(const RootCause& cause) const {
    return std::ranges::any_of(cause.scopes, [&](Scope scope) {
      return (*this)(scope) || (scope == Scope::run && (*this)(Scope::python));
    });
  }
  bool operator()(Scope scope) const {
    if (scope == Scope::both) return (*this)(Capability::run) && (*this)(Capability::build);
    return (*this)(scope == Scope::run
                       ? Capability::run
                       : (scope == Scope::build ? Capability::build : Capability::python));
  }

 private:
  std::optional<std::vector<Capability>> asked_;
  std::vector<Capability> needed_;
};

Works works(const CapabilityRule& rule, const Diagnosis& diagnosis, const Needs& needs) {
  const bool broken = std::ranges::any_of(diagnosis.causes, [&](const RootCause& cause) {
    // What is built here and does not run counts against running, for a user who needs both.
    const bool joint =
        has(cause.scopes, Scope::both) && rule.scope == Scope::run && needs(Scope::both);
    // Python packages can't use a GPU that nothing can.
    const bool inherited =
        rule.scope == Scope::python && has(cause.scopes, Scope::run) && needs(Scope::python);
    const bool moot =
        rule.scope == Scope::python && !needs(Scope::python) && cause.finding.only_if_needed;
    return cause.finding.severity == Severity::error && !moot &&
           (has(cause.scopes, rule.scope) || joint || inherited);
  });
  if (broken) return Works::no;
  const CheckStatus status = diagnosis.status_of(rule.decisive_check);
  return status == CheckStatus::pass || status == CheckStatus::warn ? Works::yes : Works::unknown;
}

std::vector<Finding> weigh_findings(const std::vector<RootCause>& causes, const Needs& needs) {
  std::vector<Finding> findings;
  for (const RootCause& cause : causes) {
    if (cause.finding.only_if_needed && !needs(cause)) continue;
    Finding& finding = findings.emplace_back(cause.finding);
    if (finding.severity == Severity::error && !needs(cause)) finding.severity = Severity::warning;
  }
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
  return findings;
}

CheckResult weigh_check(CheckResult result, const std::vector<Finding>& findings) {
  if (result.status != CheckStatus::fail) return result;
  const auto* gravest =
      first_where(findings, [&](const Finding& finding) { return has(finding.checks, result.id); });
  if (gravest == nullptr) {
    result.status = CheckStatus::skip;
  } else if (gravest->severity != Severity::error) {
    result.status = CheckStatus::warn;
  }
  return result;
}

// What the first diagnosis says once its wrong guesses are replaced by what the trials found behind
// them.
void replace_refuted(Diagnosis& diagnosis, const std::vector<RootCause>& proven) {
  for (RootCause& cause : diagnosis.causes) {
    if (std::ranges::any_of(proven, [&](const RootCause& other) {
          return other.finding.same_fault(cause.finding);
        }))
      continue;
    for (CheckResult& check : diagnosis.checks) {
      const auto* truth = first_where(
          proven, [&](const RootCause& other) { return has(other.failed_checks, check.id); });
      if (truth != nullptr && check.summary == cause.finding.summary)
        check.summary = truth->finding.summary;
    }
  }
}

}  // namespace

Report assess(const Facts& facts, const TrialSource& trial) {
  const CheckList selected = selected_checks(facts.get<Request>().value_or({}));
  const Needs needs(facts, selected);
  Diagnosis diagnosis = diagnose(facts, selected);
  const Proof proof = prove_fixes(facts, selected, diagnosis, trial);
  replace_refuted(diagnosis, proof.causes);

  Report report{.kind = ReportKind::check, .host = facts.get<Platform>().value_or({}).host};
  report.findings = weigh_findings(proof.causes, needs);
  report.proven_change = proof.proven;
  bool undecided = false;
  for (const CheckResult& result : diagnosis.checks) {
    const checks::Check* check = checks::check_with_id(result.id);
    if (!has(selected, check)) continue;
    report.checks.push_back(weigh_check(result, report.findings));
    undecided |= result.status == CheckStatus::error && needs(check->scope);
  }
  if (facts.get<Request>().value_or({}).validation) {
    report.kind = ReportKind::validate;
    report.gpus = gpu_results(facts, report.findings);
  }
  for (const CapabilityRule& rule :
       std::span(capability_rules).first(report.gpus ? 1 : std::size(capability_rules))) {
    const CapabilityResult result{needs(rule.capability), works(rule, diagnosis, needs)};
    report.capabilities[name_of(rule.capability)] = result;
    undecided |= result.needed && result.works == Works::unknown &&
                 (needs.asked_for() || has(selected, checks::check_with_id(rule.decisive_check)));
  }
  const auto any_of_severity = [&](Severity severity) {
    return std::ranges::any_of(
        report.findings, [&](const Finding& finding) { return finding.severity == severity; });
  };
  report.status = any_of_severity(Severity::error)     ? ReportStatus::broken
                  : undecided                          ? ReportStatus::incomplete
                  : any_of_severity(Severity::warning) ? ReportStatus::warnings
                                                       : ReportStatus::healthy;
  return report;
}

Report assess(const Record& record) {
  Report report = assess(record.facts, [&](const EnvironmentChange& change) {
    const Trial* saved =
        first_where(record.trials, [&](const Trial& trial) { return trial.change == change; });
    return saved != nullptr ? std::optional(saved->facts) : std::nullopt;
  });
  report.record = record;
  return report;
}

}  // namespace doctor::engine
