#pragma once

#include "commands/command.hpp"
#include "fleet/collection.hpp"

/// What `fleet run` and `fleet summarize` share.
namespace doctor::commands {

/// Gives the command the group, the formats and the options that they both have.
Command in_fleet_group(Command command, Options& options);
/// Summarizes the nodes, and delivers the report.
Report deliver_summary(fleet::Collection collection, const Options& options);

}  // namespace doctor::commands
