#include <memory>

#include "commands/fleet.hpp"
#include "util/lists.hpp"
#include "util/node_set.hpp"

namespace doctor::commands {
namespace {

struct SummarizeOptions {
  Strings paths;
  std::string nodes;
};

Report run_summarize(const Options& options, const SummarizeOptions& own) {
  fleet::Collection collection = fleet::collect_reports(own.paths);
  append(collection.expected, expand_node_set(own.nodes));
  return deliver_summary(std::move(collection), options);
}

}  // namespace

Command fleet_summarize_command(Options& options) {
  const auto own = std::make_shared<SummarizeOptions>();
  const OptionList list{
      required({"paths", &own->paths,
                "Folders, reports, JSON Lines or kubectl logs; - for standard input", "PATH",
                Completion::files}),
      {"-w,--nodes,--expect", &own->nodes, "The nodes that should have a report", "SET"}};
  return in_fleet_group({.name = "summarize",
                         .description = "Group saved reports by cause, and find drift and outliers",
                         .options = list,
                         .run = [&options, own] { return run_summarize(options, *own); }},
                        options);
}

}  // namespace doctor::commands
