#pragma once

#include <string>

#include "checks/command/symptoms.hpp"
#include "checks/registry.hpp"
#include "model/report.hpp"

/// What `run` says where it has no cause to name.
namespace doctor::checks {

bool has_passed(const Report& machine, CheckId id);
/// Whether some check could not tell.
bool is_undecided(const Report& machine);

struct Remark {
  std::string line;
  bool is_verdict = true;
};

/// `retry` is null where the command ran only once.
Remark remark_on_failure(const WatchedCommand& command, const Symptoms& symptoms,
                         const Report& machine, const Search* retry);
/// For a retry that has found no culprit.
std::string remark_on_retry(const WatchedCommand& command, const Search& retry);

}  // namespace doctor::checks
