#pragma once

#include <span>
#include <string>
#include <string_view>

#include "logs/ranking.hpp"

namespace doctor::testing {

/// Composed around programs' messages, and model-labelled.
struct SampleLog {
  std::string_view cause;  ///< "none" where the installation is not at fault.
  std::string_view text;
};

std::span<const SampleLog> driver_logs();
std::span<const SampleLog> toolkit_logs();
std::span<const SampleLog> program_logs();
std::span<const SampleLog> harmless_logs();

inline Report explained(std::string_view log) {
  return logs::report_of(logs::rank(logs::match_groups_in(log)));
}

inline std::string first_cause(std::string_view log) {
  const Report report = explained(log);
  return report.findings.empty() ? "none" : report.findings.front().cause;
}

}  // namespace doctor::testing
