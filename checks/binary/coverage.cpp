#include "checks/binary/coverage.hpp"

#include <map>
#include <set>

#include "knowledge/releases.hpp"
#include "knowledge/targets.hpp"
#include "util/lists.hpp"

namespace doctor::checks {
namespace {

// docs/inspect.md gives the measurements behind these.
constexpr double token_share = 0.1;
constexpr double stray_share = 0.01;
constexpr double full_share = 0.75;
// Of a library's fatbins, this many or more built for a single generation mark it as tuned for each
// one apart.
constexpr double tuned_share = 0.25;
constexpr int fewest_fatbins_of_a_tuned_library = 20;

bool serves(const CodeTarget& target, int sm) {
  if (target.variant == "a") return target.sm == sm;
  if (target.ptx && target.variant.empty()) return target.sm <= sm;
  return knowledge::cubin_runs_on(target.sm, sm);
}

bool driver_reads(std::optional<Version> driver, Version isa) {
  const auto needed = knowledge::cuda_of_ptx(isa);
  if (!driver) return true;
  return needed ? *needed <= *driver : *driver > knowledge::toolkit_releases().back().cuda;
}

template <class Test>
int fatbins_with(const GpuCode& code, Test test) {
  int count = 0;
  for (const FatbinGroup& group : code) {
    if (std::ranges::any_of(group.targets, test)) count += group.count;
  }
  return count;
}

int fatbins_in(const GpuCode& code) {
  return fatbins_with(code, [](const CodeTarget&) { return true; });
}

std::set<int> generations_of(const FatbinGroup& group) {
  std::set<int> majors;
  for (const CodeTarget& target : group.targets) majors.insert(target.sm / 10);
  return majors;
}

// The fatbins that are weighed, and how many of them a GPU with full support has code in.
struct ReferenceCoverage {
  GpuCode code;
  double full = 0;
};

// A tuned library has each generation's own kernels in fatbins of their own, whose absence
// elsewhere is no gap. What it supports shows in the fatbins built for the most generations;
// without such, in a typical generation's count.
ReferenceCoverage reference_for(const GpuCode& code) {
  const int all = fatbins_in(code);
  std::map<int, int> own_kernels;
  std::map<std::size_t, GpuCode, std::greater<>> by_breadth;
  for (const FatbinGroup& group : code) {
    const std::set<int> generations = generations_of(group);
    by_breadth[generations.size()].push_back(group);
    if (generations.size() == 1) own_kernels[*generations.begin()] += group.count;
  }
  std::vector<int> counts;
  for (const auto& [generation, count] : own_kernels) {
    if (count > 1 && count >= stray_share * all) counts.push_back(count);
  }
  const bool tuned = all >= fewest_fatbins_of_a_tuned_library && counts.size() > 1 &&
                     fatbins_in(by_breadth[1]) >= tuned_share * all;
  if (!tuned) return {code, static_cast<double>(all)};
  GpuCode broadest;
  for (const auto& [breadth, groups] : by_breadth) {
    if (breadth < 2) break;
    append(broadest, groups);
    if (fatbins_in(broadest) > 1 && fatbins_in(broadest) >= stray_share * all) {
      return {broadest, static_cast<double>(fatbins_in(broadest))};
    }
  }
  std::sort(counts.begin(), counts.end());
  return {code, static_cast<double>(counts[(counts.size() - 1) / 2])};
}

}  // namespace

Coverage coverage_of(const GpuCode& code, int sm, std::optional<Version> driver) {
  const auto native = [&](const CodeTarget& target) { return !target.ptx && serves(target, sm); };
  const auto runnable = [&](const CodeTarget& target) {
    return serves(target, sm) && (!target.ptx || driver_reads(driver, target.isa));
  };
  Coverage coverage{.fatbins = fatbins_in(code), .runnable = fatbins_with(code, runnable)};
  if (coverage.fatbins == 0) return coverage;
  const auto [weighed, whole] = reference_for(code);
  if (fatbins_with(weighed, native) >= full_share * whole) {
    coverage.verdict = CodeVerdict::native;
  } else if (fatbins_with(weighed, runnable) >= full_share * whole) {
    coverage.verdict = CodeVerdict::jit;
  } else {
    const bool token = coverage.runnable < token_share * coverage.fatbins &&
                       fatbins_with(weighed, runnable) < token_share * whole;
    coverage.verdict = token ? CodeVerdict::none : CodeVerdict::partial;
    for (const FatbinGroup& group : code) {
      const auto* ptx =
          first_where(group.targets, [&](const CodeTarget& target) { return serves(target, sm); });
      if (ptx != nullptr && !std::ranges::any_of(group.targets, runnable)) {
        coverage.refused_ptx = ptx->isa;
      }
    }
  }
  return coverage;
}

std::string explain_coverage(const Coverage& coverage, int sm) {
  switch (coverage.verdict) {
    case CodeVerdict::native: return "runs natively";
    case CodeVerdict::jit:
      return "runs after the driver compiles its PTX, which slows the first start";
    case CodeVerdict::partial:
      return formatted("runs in part: {} of its {} fatbins have code for sm_{}", coverage.runnable,
                       coverage.fatbins, sm);
    case CodeVerdict::no_gpu_code: return "holds no GPU code";
    default:
      if (coverage.refused_ptx) {
        return formatted("can't run: its PTX is version {}, newer than the driver reads",
                         *coverage.refused_ptx);
      }
      if (coverage.runnable == 0) return formatted("can't run: it has no code for sm_{}", sm);
      return formatted("can't run: only {} of its {} fatbins have code for sm_{}",
                       coverage.runnable, coverage.fatbins, sm);
  }
}

std::vector<TargetCount> count_targets(const GpuCode& code, bool ptx) {
  std::map<CodeTarget, int> counts;
  for (const FatbinGroup& group : code) {
    for (const CodeTarget& target : group.targets) {
      if (target.ptx == ptx) counts[{ptx, target.sm, target.variant}] += group.count;
    }
  }
  std::vector<TargetCount> listed;
  listed.reserve(counts.size());
  for (const auto& [target, count] : counts) listed.push_back({target.str(), count});
  return listed;
}

std::optional<Finding> coverage_fault(const std::string& what, const std::string& file,
                                      const GpuCode& code, int sm, std::optional<Version> driver) {
  const Coverage coverage = coverage_of(code, sm, driver);
  if (coverage.verdict != CodeVerdict::none) return std::nullopt;
  Strings targets;
  for (const bool ptx : {false, true}) {
    for (const TargetCount& each : count_targets(code, ptx)) targets.push_back(each.target);
  }
  Finding finding(coverage.refused_ptx ? Cause::ptx_too_new : Cause::no_kernel_image,
                  formatted("{} {}", what, explain_coverage(coverage, sm)));
  finding.about(SubjectKind::file, file)
      .because(formatted("{} holds code for {}", file, join(targets, ", ")))
      .because(formatted("the GPU is sm_{}", sm));
  if (coverage.refused_ptx && driver) {
    finding.because(formatted("the driver reads PTX up to that of CUDA {}", *driver));
  }
  return finding;
}

}  // namespace doctor::checks
