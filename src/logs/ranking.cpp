#include "logs/ranking.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "knowledge/causes/store.hpp"
#include "knowledge/releases.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::logs {
namespace {

using namespace knowledge::causes;

constexpr std::size_t most_evidence = 6;

/// The first quotes, and a count of the lines that are not shown.
Strings evidence_of(const MatchGroup& group, std::size_t most) {
  Strings evidence = group.quotes;
  evidence.resize(std::min(evidence.size(), most));
  const std::size_t not_shown = group.quotes.size() - evidence.size() + group.more_lines;
  if (not_shown > 0) {
    evidence.push_back(formatted("({} not shown)", counted(not_shown, "more line")));
  }
  return evidence;
}

Candidates candidates_of(const MatchGroup& group) {
  const Match& match = group.match;
  Candidates candidates;
  for (const std::string& cause : match.causes) {
    Finding finding(cause, cause_file(cause)->title);
    finding.as(match.severity).as(Confidence::possible).fix(general_fixes(files_about(cause)));
    finding.subjects = match.subjects;
    finding.evidence = evidence_of(group, most_evidence);
    candidates.push_back(std::move(finding));
  }
  Finding& first = candidates.front();
  first.summary = match.summary;
  if (!match.fixes.empty()) first.fixes = match.fixes;
  const bool has_no_rival = match.causes.size() == 1 && match.weight > Weight::harmless;
  if (match.weight == Weight::decisive || has_no_rival) first.as(Confidence::likely);
  return candidates;
}

/// Whether a line adds nothing to a weightier or earlier one but more evidence.
bool follows_from(const Match& later, const Match& root) {
  if (!later.subjects.empty() && !root.subjects.empty()) {
    const Subject& subject = later.subjects.front();
    // Each GPU, file or package has its own finding.
    if (subject.kind == root.subjects.front().kind) {
      if (subject.id != root.subjects.front().id) return false;
      if (subject.kind == SubjectKind::gpu) return true;
    }
  }
  if (later.weight == Weight::consequence || has(later.causes, root.causes.front())) return true;
  if (later.weight == Weight::decisive) return false;
  const CauseFile& root_cause = *cause_file(root.causes.front());
  const CauseFile& later_cause = *cause_file(later.causes.front());
  if (has(root.causes, later_cause.id) || has(root_cause.explains, later_cause.id)) return true;
  if (root_cause.stops_driver && later_cause.stops_driver) return true;
  if (later.weight != Weight::symptom) return false;
  // Nothing tells what a site's own line has to do with CUDA's, but its `explains`.
  return (root.weight == Weight::decisive && !root.from_site) || root_cause.stops_driver;
}

void merge_into(MatchGroup& root, const MatchGroup& later) {
  root.quotes.push_back(later.quotes.front());
  root.more_lines += later.quotes.size() - 1 + later.more_lines;
  if (later.match.subjects.empty() || later.match.causes.front() != root.match.causes.front()) {
    return;
  }
  // With this subject, the root no longer takes in the lines about others.
  if (root.match.subjects.empty()) root.match.subjects = later.match.subjects;
  if (later.match.weight < root.match.weight) return;
  for (const Fix& fix : later.match.fixes) {
    const auto is_same = [&](const Fix& known) { return known.description == fix.description; };
    if (std::ranges::none_of(root.match.fixes, is_same)) root.match.fixes.push_back(fix);
  }
}

void remark_on(const std::vector<MatchGroup>& groups, Weight weight, Strings& remarks) {
  for (const MatchGroup& group : groups) {
    if (group.match.weight != weight) continue;
    std::string sentence = group.match.summary + ".";
    if (sentence.front() >= 'a' && sentence.front() <= 'z') sentence.front() -= 'a' - 'A';
    remarks.push_back(sentence);
    append(remarks, evidence_of(group, 1));
  }
}

Explanation without_cause(const std::vector<MatchGroup>& groups) {
  Explanation explanation;
  Strings& remarks = explanation.remarks;
  if (groups.empty()) {
    remarks = {"This log shows no installation fault: it holds no CUDA error that is known."};
  } else if (groups.front().match.weight == Weight::unexplained) {
    explanation.unexplained = true;
    remark_on(groups, Weight::unexplained, remarks);
    remarks.emplace_back(
        "No cause is known for that error alone. Look for an earlier error in the full log, and "
        "run cuda-doctor on the machine where it happened.");
  } else {
    explanation.harmless = groups.front().match.weight == Weight::harmless;
    remark_on(groups, Weight::harmless, remarks);
    remark_on(groups, Weight::noise, remarks);
    remarks.emplace_back("This log shows no installation fault.");
  }
  return explanation;
}

Explanation in_order(std::vector<MatchGroup> groups) {
  std::ranges::stable_sort(groups, std::greater{}, [](const MatchGroup& group) {
    const Match& match = group.match;
    return std::tuple(match.weight, match.severity == Severity::error, match.from_site);
  });
  if (groups.empty() || groups.front().match.causes.empty()) return without_cause(groups);

  std::vector<MatchGroup> roots;
  for (const MatchGroup& group : groups) {
    if (group.match.causes.empty()) continue;
    MatchGroup* root = first_where(
        roots, [&](const MatchGroup& known) { return follows_from(group.match, known.match); });
    if (root == nullptr) {
      roots.push_back(group);
    } else {
      merge_into(*root, group);
    }
  }
  Explanation explanation;
  for (const MatchGroup& root : roots) explanation.failures.push_back(candidates_of(root));
  // An unknown error of another GPU is no consequence of these.
  std::erase_if(groups, [&](const MatchGroup& group) {
    const auto is_about_it = [&](const MatchGroup& root) {
      return root.match.subjects == group.match.subjects;
    };
    return group.match.subjects.empty() || std::ranges::any_of(roots, is_about_it);
  });
  remark_on(groups, Weight::unexplained, explanation.remarks);
  return explanation;
}

void as_on_a_mac(Match& match) {
  if (match.causes.empty() || !cause_file(match.causes.front())->no_fix_on_macos) return;
  match.causes = {name_of(Cause::no_gpu)};
  match.weight = Weight::decisive;
  match.summary = "the program wants CUDA, which a current Mac can't run";
  match.fixes = {
      {"Have it use the CPU or Metal (MPS), or run it on Linux or Windows with an NVIDIA GPU."}};
}

bool has_error(const std::vector<Finding>& findings) {
  return std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.severity == Severity::error; });
}

}  // namespace

Explanation rank(std::vector<MatchGroup> groups) {
  Strings remarks;
  std::vector<MatchGroup> with_meaning;
  bool from_macos = false;
  for (MatchGroup& group : groups) {
    if (group.is_remark) {
      remarks.push_back(group.match.summary);
    } else if (group.match.shows_macos) {
      from_macos = true;
    } else {
      with_meaning.push_back(std::move(group));
    }
  }
  if (from_macos) {
    for (MatchGroup& group : with_meaning) as_on_a_mac(group.match);
    remarks.push_back(formatted("This log comes from macOS. {}", knowledge::cuda_on_macos));
  }
  Explanation explanation = in_order(std::move(with_meaning));
  append(explanation.remarks, remarks);
  return explanation;
}

Report report_of(const Explanation& explanation) {
  Report report{.kind = ReportKind::explain};
  std::vector<Finding> others;
  for (const Candidates& candidates : explanation.failures) {
    for (Finding finding : candidates) {
      const bool first = finding.cause == candidates.front().cause;
      if (!first) {
        finding.as(Severity::note);
        finding.evidence = {
            formatted("The lines under {} fit this too.", candidates.front().cause)};
      }
      const std::optional<CauseTest>& test = cause_file(finding.cause)->test;
      if (candidates.size() > 1 && test && !test->sign.empty()) {
        finding.because(formatted("It is this if {}.", test->sign));
      }
      std::vector<Finding>& list = first ? report.findings : others;
      list.push_back(std::move(finding));
    }
  }
  for (const Finding& other : others) {
    const auto is_same = [&](const Finding& known) { return known.cause == other.cause; };
    if (std::ranges::none_of(report.findings, is_same)) report.findings.push_back(other);
  }

  Strings remarks = explanation.remarks;
  if (!others.empty() && !explanation.machine_examined) {
    remarks.emplace_back(
        "The log fits more than one cause. To decide, run cuda-doctor where the error happened.");
  }
  if (!remarks.empty()) report.remarks = std::move(remarks);
  if (has_error(report.findings)) {
    report.status = ReportStatus::broken;
  } else if (!report.findings.empty()) {
    report.status = ReportStatus::warnings;
  } else if (explanation.unexplained) {
    report.status = ReportStatus::incomplete;
  }
  return report;
}

}  // namespace doctor::logs
