#include "checks/node/node_facts.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

bool works_now(const NodeFacts& facts, const Observed<PtxRuns>& runs, const GpuId& gpu) {
  return facts.driver && std::ranges::any_of(facts.driver->devices, [&](const Device& device) {
           return device.id().is_same_gpu(gpu) && ran_the_kernel(device, runs);
         });
}

Verdict judge_log_line(const NodeFacts& facts, const Observed<GpuStatus>& status,
                       const Observed<PtxRuns>& runs, const std::string& line, bool during_tests) {
  const auto logged = disabling_xid_in(line);
  if (!logged) return {};
  const auto& [xid, id] = *logged;
  if (const Missing* why = first_unknown(status, runs, facts.driver)) {
    return cannot_tell("the kernel log has Xid {} for {}, but that GPU's state is not known: {}",
                       xid.code, id, why->detail);
  }
  const ManagedGpu* gpu = status ? status->at(id.str()) : nullptr;
  // A container reads the host's log, with Xids of GPUs that are not its own.
  if (gpu == nullptr && facts.in_container()) return {};

  Finding finding(Cause::gpu_hardware_fault,
                  formatted("a GPU reported Xid {} ({}): {}", xid.code, xid.kind, xid.name));
  finding.about(id)
      .because("the kernel log says: " + line)
      .fix(knowledge::fix_for_xid(xid, id.str()));
  // The log does not show a reset, so an earlier Xid condemns only a GPU that no longer answers.
  if (during_tests || gpu == nullptr || gpu->lost) return found(finding);
  if (works_now(facts, runs, id)) return found(finding.as(Severity::note));
  return found(finding.as(Severity::warning));
}

Verdict judge_health_xids(const NodeFacts& facts, const Observed<KernelLog>& log,
                          const Hint<GpuStatus>& status, const Hint<PtxRuns>& runs) {
  Verdict verdict;
  if (facts.stress) {
    for (const std::string& line : facts.stress->new_log_lines) {
      verdict.add(judge_log_line(facts, status, runs, line, true));
    }
  }
  if (!log) return verdict.add(skip("not checked: {}", log.why().detail));
  for (const std::string& line : log->lines) {
    verdict.add(judge_log_line(facts, status, runs, line, false));
  }
  verdict.add(pass("the kernel log has no Xid that needs an admin"));
  if (log->lines_left_out > 0) {
    verdict.add(
        skip("{} of its lines, with no further Xid, are not in the report", log->lines_left_out));
  }
  return verdict.rests_on(facts.stress);
}

}  // namespace

Check health_xids() {
  return node_check(Level::passive, "Is the kernel log free of Xids that need an admin?",
                    judge_health_xids);
}

}  // namespace doctor::checks
