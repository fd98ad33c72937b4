#pragma once

#include <string>

#include "model/report.hpp"
#include "output/page.hpp"

namespace doctor::output {

/// "3 with warnings"
inline std::string count_of_verdict(const NodeGroup& group) {
  return std::to_string(group.count) + " " +
         (group.what == "silent" ? "not heard from"
                                 : (group.what == "warnings" ? "with warnings" : group.what));
}

std::string fleet_as_text(const Report& report, const FleetSummary& summary,
                          const TextStyle& style);
/// A row for each GPU, and one for a node that lists none.
std::string fleet_as_csv(const std::vector<NodeDigest>& nodes);
/// One page, without scripts or outside files.
std::string fleet_as_html(const Report& report, const FleetSummary& summary,
                          const std::vector<NodeDigest>& nodes);

}  // namespace doctor::output
