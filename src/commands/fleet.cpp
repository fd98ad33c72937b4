#include <filesystem>
#include <mutex>

#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "fleet/launchers.hpp"
#include "fleet/summary.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "output/fleet.hpp"
#include "output/pasted_report.hpp"
#include "output/report_json.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/node_set.hpp"
#include "util/path.hpp"

namespace doctor::commands {
namespace {

void number_the_hosts(fleet::Collection& collection) {
  std::map<std::string, std::string> numbers;
  const auto hide = [&](std::string& name) {
    name =
        numbers.emplace(before(name, "."), formatted("node{}", numbers.size() + 1)).first->second;
  };
  for (NodeDigest& node : collection.nodes) hide(node.host);
  for (std::string& name : collection.expected) hide(name);
  collection.excuses.clear();
  for (std::string& complaint : collection.unreadable) complaint = "can't read a file";
}

int present(fleet::Collection collection, const Options& options) {
  if (collection.nodes.empty() && collection.expected.empty())
    throw InputError("no report was found\n" + join(collection.unreadable, "\n"));
  if (options.redact.value_or(false)) number_the_hosts(collection);
  Report report = fleet::summarize(collection);
  stamp(report);
  const std::string format = format_of(options);
  if (format == "csv" || format == "html") {
    deliver_rendered(format == "csv"
                         ? output::fleet_as_csv(collection.nodes)
                         : output::fleet_as_html(report, report.fleet.value(), collection.nodes),
                     report, options);
  } else {
    deliver(report, options);
  }
  return exit_code_of(report.status, options.strict);
}

fleet::Launch launch_of(const Options& options) {
  const FleetOptions& given = options.fleet;
  if (given.via != "slurm" &&
      (!given.partition.empty() || !given.reservation.empty() || given.broadcast))
    throw InputError("--partition, --reservation and --broadcast go with --via slurm");
  if (given.via == "local" && !given.nodes.empty())
    throw InputError("--via local tests this machine alone, so it takes no --nodes");
  if (given.broadcast && !given.remote.empty())
    throw InputError("--broadcast sends this very program, so it contradicts --remote");
  // Not to test a whole cluster by a slip.
  if (given.via != "local" && given.nodes.empty() && given.partition.empty() &&
      given.reservation.empty())
    throw InputError("name the nodes with --nodes, --partition or --reservation");
  fleet::Launch launch{.nodes = expand_node_set(given.nodes),
                       .engine_options = given.engine_options,
                       .partition = given.partition,
                       .reservation = given.reservation,
                       .broadcast = given.broadcast,
                       .fanout = given.fanout};
  launch.command = {
      given.remote.empty() ? os::real_files().real_path(os::own_executable()) : given.remote,
      "validate", "--json"};
  if (!options.level.empty()) append(launch.command, {"--level", options.level});
  if (!options.duration.empty()) append(launch.command, {"--duration", options.duration});
  append(launch.command, options.arguments);
  // A slip in the options for the nodes shows here, not on each of them.
  const auto on_node = parse_command_line({launch.command.begin() + 1, launch.command.end()});
  launch.patience = options.timeout_given || !on_node
                        ? options.timeout()
                        : time_for_validation(*on_node) + Milliseconds(60'000);
  if (given.via == "local") launch.nodes = {os::system_info().host_name};
  if (launch.nodes.empty()) launch.nodes = fleet::slurm_nodes(launch);
  if (launch.nodes.empty()) throw InputError("Slurm lists no node there");
  return launch;
}

}  // namespace

int run_fleet_summarize(const Options& options) {
  fleet::Collection collection = fleet::collect_reports(options.arguments);
  append(collection.expected, expand_node_set(options.fleet.nodes));
  return present(std::move(collection), options);
}

int run_fleet_run(const Options& options) {
  if (os::on_windows)
    throw InputError(
        "fleet run needs Linux; fleet summarize reads the reports of 'validate' here too");
  fleet::Launch launch = launch_of(options);
  const Strings all_nodes = launch.nodes;
  const std::string& folder = options.fleet.folder;
  const auto file_of = [&](const std::string& node) { return path::join(folder, node + ".json"); };
  const auto is_saved = [&](const std::string& node) {
    return os::real_files().exists(file_of(node));
  };
  // An old report must neither be lost nor stand in for a node that has died since.
  if (!options.fleet.resume && std::ranges::any_of(all_nodes, is_saved))
    throw InputError(
        formatted("{} holds reports of these nodes already: add --resume, or name another folder "
                  "with --reports",
                  folder));
  std::erase_if(launch.nodes, is_saved);
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error)
    throw InputError(formatted("can't make {}: {}", folder, error.message()));
  os::replace_file(path::join(folder, fleet::expected_nodes_file), fold_node_set(all_nodes) + "\n");

  std::mutex mutex;
  std::map<std::string, std::string> excuses;
  const bool show_progress = wants_progress(options);
  launch.answered = [&](const std::string& node, const std::string& output, std::string excuse) {
    try {
      Report report = output::report_in(output);
      report.host = node;
      excuse = "its report could not be saved in " + folder;
      os::replace_file(file_of(node), output::report_to_json(report));
    } catch (const InputError& error) {
      if (contains(error.what(), "newer")) excuse = error.what();
    }
    const std::scoped_lock lock(mutex);
    excuses[node] = excuse;
    if (show_progress)
      os::write_errors(formatted("\r\x1b[K{} of {} done; Ctrl-C keeps what has come\r",
                                 excuses.size(), counted(launch.nodes.size(), "node")));
  };
  os::defer_interrupt();
  const std::string& via = options.fleet.via;
  if (!launch.nodes.empty())
    (via == "slurm" ? fleet::launch_by_slurm
                    : (via == "clush" ? fleet::launch_by_clush : fleet::launch_here))(launch);
  if (show_progress) os::write_errors("\x1b[K");

  Strings files;
  for (const std::string& node : all_nodes) {
    if (is_saved(node)) files.push_back(file_of(node));
    excuses.emplace(node, "cancelled");
  }
  fleet::Collection collection = fleet::collect_reports(files);
  collection.expected = all_nodes;
  collection.excuses = excuses;
  return present(std::move(collection), options);
}

}  // namespace doctor::commands
