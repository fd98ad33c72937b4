#include "model/verdict.hpp"

#include "util/lists.hpp"

namespace doctor {
namespace {

const Finding* first_of_severity(const std::vector<Finding>& findings, Severity severity) {
  return first_where(findings, [&](const Finding& each) { return each.severity == severity; });
}

const Finding* first_untested(const std::vector<Finding>& findings) {
  return first_where(findings, [](const Finding& each) {
    return each.leaves_untested && each.severity != Severity::note;
  });
}

std::string one_line(std::initializer_list<Strings> lists) {
  Strings parts;
  for (const Strings& list : lists) {
    for (const std::string& part : list) {
      if (!part.empty()) add_once(parts, part);
    }
  }
  return join(parts, "; ");
}

}  // namespace

Verdict& Verdict::add(const Verdict& other) {
  append(findings, other.findings);
  append(passes, other.passes);
  append(skips, other.skips);
  append(closed, other.closed);
  append(doubts, other.doubts);
  append(gpus_in_doubt, other.gpus_in_doubt);
  return *this;
}

Verdict& Verdict::with(const Finding& finding) {
  findings.push_back(finding);
  return *this;
}

Verdict& Verdict::summed_up(std::string sentence) {
  if (!passes.empty()) passes = {std::move(sentence)};
  return *this;
}

CheckStatus Verdict::status() const {
  if (first_of_severity(findings, Severity::error) != nullptr) return CheckStatus::fail;
  if (!doubts.empty() || first_untested(findings) != nullptr) return CheckStatus::error;
  if (first_of_severity(findings, Severity::warning) != nullptr) return CheckStatus::warn;
  if (passes.empty() || !closed.empty()) return CheckStatus::skip;
  return CheckStatus::pass;
}

std::string Verdict::summary() const {
  if (const auto* error = first_of_severity(findings, Severity::error)) return error->summary;
  if (!doubts.empty()) return one_line({doubts});
  if (const auto* untested = first_untested(findings)) return untested->summary;
  if (const auto* warning = first_of_severity(findings, Severity::warning)) return warning->summary;
  if (!closed.empty()) return "not checked: " + one_line({closed});
  if (passes.empty() && skips.empty()) return "not checked: there is nothing to judge";
  return one_line({passes, skips});
}

Verdict not_read(const Missing& why) {
  if (why.reason == Reason::not_requested) {
    return {.closed = {"this report does not hold the facts for it"}};
  }
  const std::string what = why.detail.empty() ? formatted("a fact is {}", why.reason) : why.detail;
  if (why.reason == Reason::denied) return {.closed = {what}};
  return {.doubts = {what}};
}

}  // namespace doctor
