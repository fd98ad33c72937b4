#include "probes/kernel/kernel_log.hpp"

#include <algorithm>
#include <set>

#include "os/system.hpp"
#include "probes/node/validation.hpp"

namespace doctor::probes {

KernelLog gpu_messages(std::string_view messages) {
  std::vector<std::string_view> lines;
  for (const auto line : lines_of(messages)) {
    if (contains(line, "NVRM: loading NVIDIA")) lines.clear();
    if (contains_any(line, {"NVRM", "nvidia", "Loading of unsigned module",
                            "Loading of module with unavailable key",
                            "unsigned module loading is restricted"})) {
      lines.push_back(line);
    }
  }
  // The first lines hold the cause, and the last the present state.
  constexpr std::size_t kept_at_each_end = 40;
  KernelLog log;
  std::set<std::string_view> xids;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    // "(PCI:0000:3b:00): 79"
    const std::string_view xid = before(after(lines[i], "NVRM: Xid "), ",");
    const bool is_new_xid = !xid.empty() && xids.insert(xid).second;
    if (is_new_xid || i < kept_at_each_end || i + kept_at_each_end >= lines.size()) {
      log.lines.push_back(shortened(lines[i], 400));
    } else {
      ++log.lines_left_out;
    }
  }
  return log;
}

Observed<KernelLog> kernel_log(const Context& context, const Eventually<PtxRuns>& runs) {
  const auto ran = runs.wait(context.deadline.allowed() / 2);
  if (ran && std::ranges::all_of(ran->runs, &KernelRun::right)) {
    return Missing{Reason::not_applicable, "read only where the test kernel fails"};
  }
  return node_log(context);
}

Observed<KernelLog> node_log(const Context&) {
  const auto messages = os::kernel_messages();
  if (!messages) return messages.why();
  return gpu_messages(*messages);
}

}  // namespace doctor::probes
