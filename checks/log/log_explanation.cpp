#include "checks/log/log_explanation.hpp"

#include "checks/log/dump_checks.hpp"
#include "checks/log/log_fixes.hpp"
#include "logs/summary.hpp"

namespace doctor::checks {

logs::Explanation explanation_of_logs(logs::Reading reading, const LogReader& reader) {
  if (reading.files.empty()) return logs::rank(reading.groups);
  add_faults_of_dumps(reading);
  const auto tailor = [&](const logs::MatchGroup& group, Finding& finding) {
    fit_fixes_to_log(reading.files.at(group.file).facts, group, reader, finding);
  };
  logs::Explanation explanation = logs::rank(reading.groups, tailor);
  explanation.log = logs::summary_of(reading, reading.files.at(explanation.file).facts);
  const std::string system = value_in(explanation.log->machine, "os");
  explanation.log->shell = system == "windows" ? Shell::powershell : Shell::bash;
  if (system.empty() || (system == "windows") == reader.on_windows) {
    explanation.log->shell = reader.shell;
  }
  explanation.names = std::move(reading.names);
  return explanation;
}

}  // namespace doctor::checks
