#pragma once

#include <functional>
#include <string>

#include "util/deadline.hpp"
#include "util/reflect.hpp"
#include "util/text.hpp"

namespace doctor::fleet {

BOOST_DEFINE_ENUM_CLASS(Via, slurm, clush, local)

struct Launch {
  Via via = Via::local;
  Strings nodes;
  Strings command;  ///< What each node runs.
  Strings engine_options;
  std::string partition;
  std::string reservation;
  bool broadcast = false;
  int fanout = 64;
  Milliseconds timeout{0};  ///< For each node.
  /// Called at most once for a node, from any thread: with what it printed, and what to say if that
  /// holds no report.
  std::function<void(const std::string& node, const std::string& output, const std::string& reason)>
      answered;
};

/// The nodes of the launch's partition or reservation. Throws InputError.
Strings slurm_nodes(const Launch& launch);
/// Returns when every node has answered or been given up, or on Ctrl-C.
void run_on_nodes(const Launch& launch);

}  // namespace doctor::fleet
