#pragma once

#include <functional>
#include <string>

#include "util/deadline.hpp"
#include "util/text.hpp"

/// Each hands the fan-out to its engine, and returns when every node has answered or been given up,
/// or on Ctrl-C.
namespace doctor::fleet {

struct Launch {
  Strings nodes;
  Strings command;  ///< What each node runs.
  Strings engine_options;
  std::string partition;
  std::string reservation;
  bool broadcast = false;
  int fanout = 64;
  Milliseconds patience{0};  ///< For each node.
  /// Called at most once for a node, from any thread: with what it printed, and what to say if that
  /// holds no report.
  std::function<void(const std::string& node, const std::string& output, const std::string& excuse)>
      answered;
};

/// The nodes of the launch's partition or reservation. Throws InputError.
Strings slurm_nodes(const Launch& launch);
void launch_by_slurm(const Launch& launch);
void launch_by_clush(const Launch& launch);
void launch_here(const Launch& launch);

}  // namespace doctor::fleet
