#pragma once

#include <map>

#include "model/fleet.hpp"

namespace doctor::fleet {

/// `fleet run` lists its nodes in this file of the reports' folder, so that a later summary misses
/// none.
inline constexpr std::string_view expected_nodes_file = ".expected-nodes";

struct Collection {
  std::vector<NodeDigest> nodes;
  Strings unreadable;  ///< Each names the file and the cause.
  Strings expected;
  std::map<std::string, std::string> excuses;  ///< Why a node gave no report, where that is known.
};

/// Reads folders, reports, JSON Lines and the output of `kubectl logs`; "-" is standard input.
/// Throws InputError only for a path that does not exist.
Collection collect_reports(const Strings& paths);

}  // namespace doctor::fleet
