#pragma once

#include <map>
#include <string>
#include <vector>

#include "util/reflect.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

/// The processes on one host, or in one file, that failed in the same way.
struct FailedProcesses {
  std::string host;
  std::string file;
  std::vector<int> ranks;
  std::string time;  ///< Of the first of them, by the log's clock.
  Keyword cause;     ///< Empty where their line names none.
  std::string summary;
};
BOOST_DESCRIBE_STRUCT(FailedProcesses, (), (host, file, ranks, time, cause, summary))

/// What `explain` read, besides the faults.
struct LogSummary {
  Strings files;
  Strings hosts;                               ///< Those that wrote a line of a failure.
  std::map<std::string, std::string> machine;  ///< What the logs tell of it.
  std::vector<FailedProcesses> failures;       ///< Where several failed. The first is on top.
  bool failures_in_order = false;              ///< Else the logs do not tell which came first.

  Shell shell = Shell::bash;  ///< Not saved. The one that the fixes are written for.
};
BOOST_DESCRIBE_STRUCT(LogSummary, (), (files, hosts, machine, failures, failures_in_order))

}  // namespace doctor
