#include "os/system.hpp"
#include "probes/node/validation.hpp"
#include "util/lists.hpp"

namespace doctor::probes {

Observed<KernelLog> kernel_log(const Context& context, const Eventually<PtxRuns>& runs) {
  const auto ran = runs.wait(context.deadline.allowed() / 2);
  if (ran && !std::ranges::any_of(ran->runs, [](const KernelRun& run) { return !run.right(); })) {
    return Missing{Reason::not_applicable, "read only where the test kernel fails"};
  }
  return node_log(context);
}

Observed<KernelLog> node_log(const Context&) {
  const auto messages = os::kernel_messages();
  if (!messages) return messages.why();
  KernelLog log;
  for (const auto line : lines_of(*messages)) {
    if (contains(line, "NVRM: loading NVIDIA")) log.lines.clear();
    if (contains_any(line, {"NVRM", "nvidia", "Loading of unsigned module",
                            "Loading of module with unavailable key",
                            "unsigned module loading is restricted"})) {
      log.lines.push_back(shortened(line, 400));
    }
  }
  // The first lines hold the cause, and the last the present state.
  constexpr std::ptrdiff_t kept_at_each_end = 40;
  if (std::ssize(log.lines) > 2 * kept_at_each_end) {
    log.lines.erase(log.lines.begin() + kept_at_each_end, log.lines.end() - kept_at_each_end);
  }
  return log;
}

}  // namespace doctor::probes
