#include "logs/ranking.hpp"

#include <algorithm>

#include "knowledge/causes/catalogue.hpp"
#include "knowledge/releases.hpp"
#include "logs/cause_tests.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::logs {
namespace {

using logs::signatures::Match;
using logs::signatures::Weight;

constexpr std::size_t most_evidence = 6;

Fix manual_remedy(Cause cause) {
  const checks::CausePage& page = *checks::page_of(cause);
  return {.description = std::string(page.remedy),
          .commands = split(page.commands, '\n'),
          .needs_root = page.commands.starts_with("sudo ")};
}

Candidates candidates_of(const MatchGroup& group) {
  const Match& match = group.match;
  const bool sure = match.weight == Weight::decisive ||
                    (match.causes.size() == 1 && match.weight > Weight::harmless);
  Candidates candidates;
  for (const Cause cause : match.causes) {
    const bool first = candidates.empty();
    Finding finding(cause,
                    first ? valid_utf8(match.summary) : std::string(checks::page_of(cause)->title));
    finding.as(match.severity).as(first && sure ? Confidence::likely : Confidence::possible);
    finding.subjects = match.subjects;
    finding.evidence = group.quotes;
    finding.fix(first && !match.fixes.empty() ? match.fixes : std::vector{manual_remedy(cause)});
    candidates.push_back(std::move(finding));
  }
  return candidates;
}

bool stops_the_driver(Cause cause) {
  return cause <= Cause::driver_error_unknown || cause == Cause::no_gpu;
}

/// Whether a line adds nothing to a weightier or earlier one but more evidence.
bool follows_from(const Match& later, const Match& root) {
  const auto names_gpu = [](const Match& match) {
    return std::ranges::any_of(
        match.subjects, [](const Subject& subject) { return subject.kind == SubjectKind::gpu; });
  };
  if (names_gpu(later) && names_gpu(root)) return later.subjects == root.subjects;
  if (later.weight == Weight::consequence || has(later.causes, root.causes.front())) return true;
  if (later.weight == Weight::decisive) return false;
  if (stops_the_driver(root.causes.front()) && stops_the_driver(later.causes.front())) return true;
  if (root.causes.front() == Cause::bitness_mismatch &&
      later.causes.front() == Cause::library_not_found)
    return true;
  return has(root.causes, later.causes.front()) ||
         (later.weight == Weight::symptom &&
          (root.weight == Weight::decisive || stops_the_driver(root.causes.front())));
}

std::string sentence(std::string text) {
  if (!text.empty() && text.front() >= 'a' && text.front() <= 'z') text.front() -= 'a' - 'A';
  return text + ".";
}

void remark_on(const std::vector<MatchGroup>& groups, Weight weight, Strings& remarks) {
  for (const MatchGroup& group : groups) {
    if (group.match.weight != weight) continue;
    remarks.push_back(sentence(group.match.summary));
    remarks.push_back(group.quotes.front());
  }
}

Explanation without_cause(const std::vector<MatchGroup>& groups) {
  Explanation explanation;
  explanation.unexplained = !groups.empty() && groups.front().match.weight == Weight::unexplained;
  if (explanation.unexplained) {
    remark_on(groups, Weight::unexplained, explanation.remarks);
    explanation.remarks.emplace_back(
        "No cause is known for that error alone. Look for an earlier error in the full log, and "
        "run cuda-doctor on the machine where it happened.");
    return explanation;
  }
  remark_on(groups, Weight::harmless, explanation.remarks);
  remark_on(groups, Weight::noise, explanation.remarks);
  explanation.remarks.emplace_back(
      groups.empty() ? "This log shows no installation fault: it holds no CUDA error that is known."
                     : "This log shows no installation fault.");
  return explanation;
}

Explanation in_order(std::vector<MatchGroup> groups) {
  std::ranges::stable_sort(groups, std::greater{}, [](const MatchGroup& group) {
    return std::pair(group.match.weight, group.match.severity == Severity::error);
  });
  if (groups.empty() || groups.front().match.causes.empty()) return without_cause(groups);

  std::vector<MatchGroup> roots;
  for (const MatchGroup& group : groups) {
    if (group.match.causes.empty()) continue;
    MatchGroup* root = first_where(
        roots, [&](const MatchGroup& known) { return follows_from(group.match, known.match); });
    if (root == nullptr) {
      roots.push_back(group);
    } else if (root->quotes.size() < most_evidence) {
      root->quotes.push_back(group.quotes.front());
    }
  }
  Explanation explanation;
  for (const MatchGroup& root : roots) explanation.failures.push_back(candidates_of(root));
  return explanation;
}

// No build or install can fix these on a Mac.
void as_on_a_mac(MatchGroup& group) {
  Match& match = group.match;
  constexpr Cause beyond_fixing[] = {Cause::framework_cpu_build, Cause::driver_not_installed,
                                     Cause::no_gpu, Cause::nvcc_not_found,
                                     Cause::cuda_home_invalid};
  if (match.causes.empty() || !has(beyond_fixing, match.causes.front())) return;
  match.fixes.clear();
  match
      .means(Weight::decisive, {Cause::no_gpu},
             "the program wants CUDA, which a current Mac can't run")
      .fix("Have it use the CPU or Metal (MPS), or run it on Linux or Windows with an NVIDIA GPU.");
}

}  // namespace

Explanation rank(std::vector<MatchGroup> groups) {
  const bool from_macos = std::erase_if(groups, [](const MatchGroup& group) {
                            return group.match.summary == logs::signatures::from_macos;
                          }) > 0;
  if (from_macos) std::ranges::for_each(groups, as_on_a_mac);
  Explanation explanation = in_order(std::move(groups));
  if (from_macos)
    explanation.remarks.push_back(
        formatted("This log comes from macOS. {}", knowledge::cuda_on_macos));
  return explanation;
}

Report report_of(const Explanation& explanation) {
  Report report{.kind = ReportKind::explain};
  Strings remarks = explanation.remarks;
  std::vector<Finding> others;
  for (const Candidates& candidates : explanation.failures) {
    for (Finding finding : candidates) {
      const bool first = finding.cause == candidates.front().cause;
      if (!first) finding.as(Severity::note).evidence.clear();
      const CauseTest* cause_test = cause_test_of(*enum_named<Cause>(finding.cause));
      if (!first)
        finding.because(formatted("The lines under {} fit this too.", candidates.front().cause));
      if (candidates.size() > 1 && cause_test != nullptr)
        finding.because(formatted("It is this if {}.", cause_test->sign));
      (first ? report.findings : others).push_back(std::move(finding));
    }
  }
  if (!others.empty() && !explanation.machine_examined)
    remarks.emplace_back(
        "The log fits more than one cause. To decide, run cuda-doctor where the error happened.");
  for (const Finding& other : others) {
    if (!std::ranges::any_of(report.findings,
                             [&](const Finding& known) { return known.cause == other.cause; }))
      report.findings.push_back(other);
  }
  if (std::ranges::any_of(report.findings, [](const Finding& finding) {
        return finding.severity == Severity::error;
      })) {
    report.status = ReportStatus::broken;
  } else if (!report.findings.empty()) {
    report.status = ReportStatus::warnings;
  } else if (explanation.unexplained) {
    report.status = ReportStatus::incomplete;
  }
  if (!remarks.empty()) report.remarks = std::move(remarks);
  return report;
}

}  // namespace doctor::logs
