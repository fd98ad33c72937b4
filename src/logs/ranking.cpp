#include "logs/ranking.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "knowledge/causes/store.hpp"
#include "logs/remarks.hpp"
#include "logs/summary.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::logs {
namespace {

using namespace knowledge::causes;

constexpr std::size_t most_evidence = 6;

Candidates candidates_of(const MatchGroup& group, bool names_hosts) {
  const Match& match = group.match;
  Candidates candidates;
  for (const std::string& cause : match.causes) {
    Finding finding(cause, cause_file(cause)->title);
    finding.as(match.severity).as(Confidence::possible).fix(general_fixes(files_about(cause)));
    finding.subjects = match.subjects;
    for (const std::string& host : group.hosts) {
      if (names_hosts) finding.about(SubjectKind::host, host);
    }
    finding.evidence = evidence_of(group, most_evidence);
    candidates.push_back(std::move(finding));
  }
  Finding& first = candidates.front();
  first.summary = match.summary;
  first.action = match.action;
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
      if (subject.kind == SubjectKind::port) {
        return std::ranges::all_of(later.subjects,
                                   [&](const Subject& port) { return has(root.subjects, port); });
      }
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

/// One host's fault explains another's lost connection, but not a fault that it states itself.
bool is_apart(const MatchGroup& later, const MatchGroup& root) {
  if (later.hosts.empty() || root.hosts.empty()) return false;
  if (std::ranges::find_first_of(later.hosts, root.hosts) != later.hosts.end()) return false;
  const auto& subjects = later.match.subjects;
  for (const SubjectKind kind : {SubjectKind::gpu, SubjectKind::port}) {
    if (!subjects.empty() && subjects.front().kind == kind) return true;
  }
  if (has(later.match.causes, root.match.causes.front())) return false;
  const bool is_explained =
      has(cause_file(root.match.causes.front())->explains, later.match.causes.front());
  return later.match.weight >= Weight::symptom && !is_explained;
}

void merge_into(MatchGroup& root, const MatchGroup& later) {
  root.quotes.push_back(later.quotes.front());
  root.more_lines += later.quotes.size() - 1 + later.more_lines;
  if (later.match.causes.front() != root.match.causes.front()) return;
  for (const std::string& host : later.hosts) add_once(root.hosts, host);
  append(root.processes, later.processes);
  if (root.match.fixes.empty()) root.match.fixes = later.match.fixes;
  root.match.action = std::max(root.match.action, later.match.action);
  if (later.match.subjects.empty()) return;
  // With this subject, the root no longer takes in the lines about others.
  if (root.match.subjects.empty()) root.match.subjects = later.match.subjects;
  if (later.match.weight < root.match.weight) return;
  for (const Fix& fix : later.match.fixes) {
    const auto is_same = [&](const Fix& known) { return known.description == fix.description; };
    if (std::ranges::none_of(root.match.fixes, is_same)) root.match.fixes.push_back(fix);
  }
}

/// What a program tried in vain before it worked is no fault.
void drop_what_success_cancels(std::vector<MatchGroup>& groups) {
  std::map<std::size_t, std::uint64_t> last_success;
  for (const MatchGroup& group : groups) {
    if (group.match.weight != Weight::success) continue;
    last_success[group.last_file] = std::max(last_success[group.last_file], group.last_position);
  }
  std::erase_if(groups, [&](const MatchGroup& group) {
    const Match& match = group.match;
    const bool is_unknown = match.weight == Weight::unexplained && match.subjects.empty();
    const bool is_weak =
        is_unknown || match.weight == Weight::consequence || match.severity != Severity::error;
    const bool is_earlier = group.last_position < last_success[group.last_file];
    return is_weak && is_earlier && group.file == group.last_file && group.last_position > 0;
  });
}

/// The program's own fault explains what follows from many faults, but not what failed long before.
void drop_what_own_fault_explains(std::vector<MatchGroup>& weightiest_first) {
  constexpr std::uint64_t lines_of_one_traceback = 40;
  if (weightiest_first.empty() || weightiest_first.front().match.weight != Weight::harmless) return;
  const std::size_t file = weightiest_first.front().file;
  const std::uint64_t line = weightiest_first.front().first_line_number;
  std::erase_if(weightiest_first, [&](const MatchGroup& group) {
    const Weight weight = group.match.weight;
    if (weight != Weight::consequence && weight != Weight::unexplained) return false;
    return group.file != file || group.first_line_number + lines_of_one_traceback >= line;
  });
}

std::vector<MatchGroup> roots_among(const std::vector<MatchGroup>& groups) {
  std::vector<MatchGroup> roots;
  for (const MatchGroup& group : groups) {
    if (group.match.causes.empty()) continue;
    MatchGroup* root = first_where(roots, [&](const MatchGroup& known) {
      // A warning must not take in an error.
      if (known.match.severity > group.match.severity) return false;
      return follows_from(group.match, known.match) && !is_apart(group, known);
    });
    if (root == nullptr) {
      roots.push_back(group);
    } else {
      merge_into(*root, group);
    }
  }
  return roots;
}

/// Of the faults of different processes, the first to happen goes on top.
void put_first_to_fail_on_top(std::vector<MatchGroup>& roots) {
  const auto rest = std::stable_partition(roots.begin(), roots.end(), [](const MatchGroup& root) {
    return !root.processes.empty() && root.match.weight >= Weight::symptom;
  });
  std::vector<MatchGroup> stated(roots.begin(), rest);
  for (MatchGroup& root : stated) sort_by_first_failure(root.processes, std::identity{});
  sort_by_first_failure(stated, [](const MatchGroup& root) -> const ProcessFailure& {
    return root.processes.front();
  });
  std::ranges::move(stated, roots.begin());
}

bool has_weight(const std::vector<MatchGroup>& groups, Weight weight) {
  return std::ranges::any_of(groups,
                             [&](const MatchGroup& group) { return group.match.weight == weight; });
}

void explain_without_error(const std::vector<MatchGroup>& groups, Explanation& explanation) {
  Strings& remarks = explanation.remarks;
  const bool is_own_fault = has_weight(groups, Weight::harmless);
  explanation.unexplained = has_weight(groups, Weight::unexplained);
  if (explanation.unexplained) {
    remarks = remarks_on(groups, Weight::harmless);
    append(remarks, remarks_on_unknown_failure(groups));
    return;
  }
  if (!explanation.failures.empty()) return;
  explanation.harmless = is_own_fault || has_weight(groups, Weight::success);
  for (const Weight weight : {Weight::harmless, Weight::success, Weight::noise}) {
    append(remarks, remarks_on(groups, weight));
  }
  remarks.emplace_back(groups.empty() ? "This log shows no failure that concerns the GPU."
                                      : "This log shows no installation fault.");
}

Explanation in_order(std::vector<MatchGroup> groups, const Tailor& tailor) {
  std::ranges::stable_sort(groups, std::greater{}, [](const MatchGroup& group) {
    const Match& match = group.match;
    return std::tuple(match.severity == Severity::error, match.weight, match.from_site);
  });
  Strings hosts;
  for (const MatchGroup& group : groups) {
    for (const std::string& host : group.hosts) add_once(hosts, host);
  }
  drop_what_own_fault_explains(groups);
  std::vector<MatchGroup> roots = roots_among(groups);
  put_first_to_fail_on_top(roots);
  Explanation explanation;
  for (const MatchGroup& root : roots) {
    explanation.failures.push_back(candidates_of(root, hosts.size() > 1));
    for (Finding& finding : explanation.failures.back()) {
      if (tailor) tailor(root, finding);
    }
  }
  if (!roots.empty()) explanation.file = roots.front().file;
  if (roots.empty() || roots.front().match.severity != Severity::error) {
    explain_without_error(groups, explanation);
    return explanation;
  }
  // An unknown error of another GPU is no consequence of these.
  std::erase_if(groups, [&](const MatchGroup& group) {
    const auto is_about_it = [&](const MatchGroup& root) {
      return root.match.subjects == group.match.subjects;
    };
    return group.match.subjects.empty() || std::ranges::any_of(roots, is_about_it);
  });
  explanation.remarks = remarks_on(groups, Weight::unexplained);
  return explanation;
}

bool has_error(const std::vector<Finding>& findings) {
  return std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.severity == Severity::error; });
}

}  // namespace

Explanation rank(std::vector<MatchGroup> groups, const Tailor& tailor) {
  Strings remarks;
  for (const MatchGroup& group : groups) {
    if (group.is_remark) remarks.push_back(group.match.summary);
  }
  std::erase_if(groups, std::mem_fn(&MatchGroup::is_remark));
  drop_what_success_cancels(groups);
  Explanation explanation = in_order(std::move(groups), tailor);
  append(explanation.remarks, remarks);
  return explanation;
}

Report report_of(const Explanation& explanation) {
  Report report{
      .kind = ReportKind::explain, .log = explanation.log, .private_text = explanation.names};
  std::vector<Finding> others;
  for (const Candidates& candidates : explanation.failures) {
    for (Finding finding : candidates) {
      const bool first = finding.cause == candidates.front().cause;
      if (!first) {
        finding.as(Severity::note);
        finding.evidence = {
            formatted("The lines under {} fit this too.", candidates.front().cause)};
      }
      const std::string sign = test_for(finding).sign;
      if (candidates.size() > 1 && !sign.empty()) {
        finding.because(formatted("It is this if {}.", sign));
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
  } else if (explanation.unexplained) {
    report.status = ReportStatus::incomplete;
  } else if (!report.findings.empty()) {
    report.status = ReportStatus::warnings;
  }
  return report;
}

}  // namespace doctor::logs
