#include "output/wording.hpp"

#include <algorithm>
#include <map>

#include "model/left_out.hpp"
#include "model/unknown_values.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::output {
namespace {

struct Answer {
  std::string question;  ///< "Run CUDA programs"
  std::string topic;     ///< "running"
  CapabilityResult result;
};

std::vector<Answer> answers_of(const Report& report) {
  auto left = report.capabilities;
  // "Build them: no" would alarm someone who builds nothing.
  std::erase_if(left, [](const auto& each) { return !each.second.needed; });
  std::vector<Answer> answers;
  const auto take = [&](const char* name, const char* question, const char* topic) {
    if (const auto entry = left.extract(name)) answers.push_back({question, topic, entry.mapped()});
  };
  take("run", "Run CUDA programs", "running");
  take("build", answers.empty() ? "Build CUDA programs" : "Build them", "building");
  take("python", "Python", "Python");
  take("containers", "GPUs in containers", "containers");
  take("video", "Video", "video");
  // A newer release may know more.
  for (const auto& [name, result] : left) answers.push_back({name, name, result});
  return answers;
}

std::string noun_for(Severity severity) {
  if (severity == Severity::error) return "problem";
  if (is_known(severity)) return name_of(severity);
  return formatted("\"{}\" finding", severity);
}

}  // namespace

std::string capability_line(const Report& report) {
  if (report.gpus) return formatted("Node {}: {}.", report.host, report.status);
  Strings parts;
  for (const Answer& answer : answers_of(report)) {
    parts.push_back(formatted("{}: {}.", answer.question, answer.result.works));
  }
  return join(parts, "  ");
}

std::string basis_line(const Report& report) {
  Strings topics;
  for (const Answer& answer : answers_of(report)) {
    const CapabilityResult& result = answer.result;
    if (result.works == Works::yes && result.basis == Basis::inspected) {
      topics.push_back(answer.topic);
    }
  }
  if (report.gpus || topics.empty()) return {};
  std::string line =
      formatted("The \"yes\" for {} is from inspection only, not a test.", join(topics, ", "));
  if (!has(topics, "Python")) return line;
  if (topics.size() > 1) return line + " To try the packages: cuda-doctor --import";
  return "The packages were only inspected. To try them: cuda-doctor --import";
}

std::string command_summary(const CommandResult& command) {
  return formatted("The command's exit code: {}. It used the GPU: {}. It ran {}.",
                   command.exit_code, command.used_gpu,
                   counted(static_cast<std::size_t>(command.runs), "time"));
}

std::string tally(const Report& report) {
  Strings parts;
  if (report.status == ReportStatus::incomplete) parts.emplace_back("No verdict");
  if (!is_known(report.status)) parts.push_back(formatted("Status \"{}\"", report.status));
  std::map<Severity, std::size_t> counts;
  for (const Finding& finding : report.findings) ++counts[finding.severity];
  for (const auto& [severity, count] : counts) parts.push_back(counted(count, noun_for(severity)));
  if (parts.empty()) return "No problems";
  return join(parts, ", ");
}

std::string summary_of(const Finding& finding) {
  if (finding.confidence == Confidence::confirmed) return finding.summary;
  return formatted("{} ({})", finding.summary, finding.confidence);
}

bool shares_fix_with_next(const Finding& finding, const Report& report) {
  if (finding.fixes.empty() || finding.fixes.front().commands.empty()) return false;
  const Finding* const end = report.findings.data() + report.findings.size();
  return std::any_of(&finding + 1, end, [&](const Finding& later) {
    return later.severity != Severity::note && !later.fixes.empty() &&
           later.fixes.front().commands == finding.fixes.front().commands &&
           later.fixes.front().description == finding.fixes.front().description;
  });
}

std::string fix_heading(const Fix& fix, bool first, bool live) {
  std::string word = first ? "Fix" : "Or";
  if (!first && starts_with_any(fix.description, {"Once ", "On Windows, once "})) word = "Then";
  if (!fix.proof.empty()) {
    return formatted("{} (tried{}: {})", word, live ? " just now" : "", fix.proof);
  }
  if (!fix.needs_root) return word;
  const auto uses_sudo = [](const std::string& command) { return command.starts_with("sudo "); };
  if (std::ranges::none_of(fix.commands, uses_sudo)) return word + " (needs admin rights)";
  return word + " (needs root; if you have no sudo, send this to your admin)";
}

Strings remarks_of(const Report& report) {
  Strings remarks = report.remarks.value_or(Strings{});
  if (report.left_out) remarks.push_back(left_out_remark(*report.left_out));
  for (const std::string& value : unknown_values(report)) {
    remarks.push_back("Not known to this release: " + value);
  }
  return remarks;
}

std::string action_line(const Finding& finding) {
  const Action action = finding.action.value_or(Action::none);
  switch (action) {
    case Action::watch: return "watch; no work is needed yet.";
    case Action::reset: return "reset the GPU.";
    case Action::reboot: return "reboot the node.";
    case Action::replace: return "replace or repair the hardware; a reset is unlikely to help.";
    default: return name_of(action);
  }
}

}  // namespace doctor::output
