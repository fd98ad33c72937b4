#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "commands/fleet.hpp"
#include "commands/fleet_network.hpp"
#include "commands/output.hpp"
#include "commands/sent_files.hpp"
#include "commands/validate.hpp"
#include "fleet/digest.hpp"
#include "fleet/drain_reason.hpp"
#include "fleet/launchers.hpp"
#include "fleet/network/record_file.hpp"
#include "fleet/slurm.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "output/pasted_report.hpp"
#include "output/report_json.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/node_set.hpp"
#include "util/path.hpp"
#include "util/shell.hpp"

namespace doctor::commands {
namespace {

using fleet::Via;

struct FleetRunOptions {
  fleet::Launch launch;
  std::string nodes;
  std::string remote;
  std::string nccl;
  std::string folder = "cuda-doctor-reports";
  bool resume = false;
  bool network = false;
  Strings for_validate;
};

void refuse_contradictions(const FleetRunOptions& own) {
  const fleet::Launch& launch = own.launch;
  const bool slurm_names_nodes = !launch.partition.empty() || !launch.reservation.empty();
  if (launch.via != Via::slurm && (slurm_names_nodes || launch.broadcast || launch.drained)) {
    throw InputError("--partition, --reservation, --broadcast and --drained go with --via slurm");
  }
  if (launch.via == Via::local && !own.nodes.empty()) {
    throw InputError("--via local tests this machine alone, so it takes no --nodes");
  }
  if (launch.via == Via::local && own.network) {
    throw InputError("--network tests the links between nodes, so it needs --via slurm or clush");
  }
  if (launch.broadcast && !own.remote.empty()) {
    throw InputError("--broadcast sends this very program, so it contradicts --remote");
  }
  // Not to test a whole cluster by mistake.
  if (launch.via != Via::local && own.nodes.empty() && !slurm_names_nodes) {
    throw InputError("name the nodes with --nodes, --partition or --reservation");
  }
}

fleet::Launch launch_of(const Options& options, const FleetRunOptions& own) {
  Strings words{"validate", "--json"};
  if (options.level) append(words, {"--level", name_of(*options.level)});
  if (!options.duration.empty()) append(words, {"--duration", options.duration});
  // Nodes start in another folder.
  if (!own.nccl.empty()) words.push_back("--nccl=" + std::filesystem::absolute(own.nccl).string());
  append(words, own.for_validate);
  // A mistake in the options for the nodes shows here, not on each of them.
  Options on_node;
  parse_command_line(words, all_commands(on_node), on_node);

  fleet::Launch launch = own.launch;
  launch.level = extent_of(on_node).level;
  launch.timeout = options.timeout();
  if (!options.timeout_seconds) {
    launch.timeout = time_for_validation(on_node) + std::chrono::minutes(1);
  }
  launch.input = move_files_to_input(words);
  launch.command = {own.remote};
  if (own.remote.empty()) launch.command = {os::real_files().real_path(os::own_executable())};
  append(launch.command, words);

  launch.nodes = expand_node_set(own.nodes);
  if (launch.via == Via::local) launch.nodes = {os::system_info().host_name};
  return launch;
}

bool passes_on(const FleetRunOptions& own, std::initializer_list<std::string_view> options) {
  return std::ranges::any_of(own.for_validate, [&](const std::string& word) {
    return is_one_of(before(word, "="), options);
  });
}

/// Of the nodes that were tested just now, those that the doctor had drained and that passed.
Strings nodes_to_resume(const fleet::Launch& launch, const FleetRunOptions& own,
                        const std::vector<NodeDigest>& results) {
  Strings nodes;
  // A part of the test says nothing about the rest.
  if (!launch.drained || passes_on(own, {"--only", "--skip", "--gpus"})) return nodes;
  const bool has_options = passes_on(own, {"--config", "--baseline", "--expect-gpus", "--strict"});
  const bool warnings_pass = !passes_on(own, {"--strict"});
  for (const NodeDigest& result : results) {
    const bool passed = result.verdict == NodeVerdict::healthy ||
                        (result.verdict == NodeVerdict::warnings && warnings_pass);
    const auto node = launch.slurm.find(result.host);
    if (!passed || node == launch.slurm.end() || !has(launch.nodes, result.host)) continue;
    if (node->second.state.starts_with("drained") &&
        fleet::pass_clears_drain(node->second.reason, launch.level, has_options)) {
      nodes.push_back(result.host);
    }
  }
  return nodes;
}

Strings remarks_about(const Strings& without_gpus, const Strings& to_resume) {
  Strings remarks;
  if (!without_gpus.empty()) {
    remarks.push_back("Left out, as Slurm knows of no GPU there: " + fold_node_set(without_gpus));
  }
  if (!to_resume.empty()) {
    remarks.emplace_back(
        "To resume the nodes that the doctor drained and that pass now (not run):");
    remarks.push_back(formatted("scontrol update NodeName={} State=UNDRAIN",
                                shell_word(Shell::bash, fold_node_set(to_resume))));
  }
  return remarks;
}

struct SavedAnswer {
  std::string why_silent;  ///< What to say if the summary finds no report.
  std::string write_error;
  std::string unsaved_json;
};

// A node's verdict counts even where the disk had no room for its report.
void add_unsaved(SavedAnswer& answer, fleet::Collection& collection) {
  if (answer.write_error.empty()) return;
  collection.unreadable.push_back(answer.write_error);
  try {
    collection.nodes.push_back(fleet::digest_report(answer.unsaved_json).node);
  } catch (const InputError& error) {
    answer.why_silent = error.what();
  }
}

/// The folder that gets a file for each node.
struct ReportFolder {
  std::string path;

  std::string file_of(const std::string& node) const { return path::join(path, node + ".json"); }
  bool holds(const std::string& node) const { return os::real_files().exists(file_of(node)); }

  void create(const Strings& nodes) const {
    os::make_folders(path);
    os::replace_file(path::join(path, fleet::expected_nodes_file), fold_node_set(nodes) + "\n");
  }

  /// Saves the report in the node's output.
  SavedAnswer save(const std::string& node, const std::string& output, std::string reason) const {
    std::string json;
    try {
      Report report = output::report_in(output);
      report.host = node;
      json = output::report_to_json(report);
    } catch (const output::NewerSchemaError& error) {
      return {error.what()};
    } catch (const InputError&) {
      return {std::move(reason)};
    }
    SavedAnswer answer{"its report can't be read"};
    try {
      os::replace_file(file_of(node), json);
    } catch (const InputError& error) {
      answer.write_error = error.what();
      answer.unsaved_json = std::move(json);
    }
    return answer;
  }
};

Report run_fleet(const Options& options, const FleetRunOptions& own) {
  if (os::on_windows) {
    throw InputError(
        "fleet run needs Linux; fleet summarize reads the reports of 'validate' here too");
  }
  refuse_contradictions(own);
  fleet::Launch launch = launch_of(options, own);
  Strings without_gpus;
  if (launch.via == Via::slurm) without_gpus = fleet::choose_slurm_nodes(launch);
  const Strings all_nodes = launch.nodes;
  if (own.network && all_nodes.size() < 2) throw InputError("--network needs at least two nodes");
  const ReportFolder folder{own.folder};
  std::erase_if(launch.nodes, [&](const std::string& node) { return folder.holds(node); });
  // An old report must neither be lost nor stand in for a node that has died since.
  if (!own.resume && launch.nodes != all_nodes) {
    throw InputError(folder.path +
                     " holds reports of these nodes already: add --resume, or name another folder "
                     "with --reports");
  }
  // Refused now, as it would be overwritten later.
  if (own.network) fleet::load_network_records(folder.path);
  folder.create(all_nodes);

  std::mutex mutex;
  std::map<std::string, SavedAnswer> answers;
  launch.answered = [&](const std::string& node, const std::string& output,
                        const std::string& reason) {
    SavedAnswer answer = folder.save(node, output, reason);
    const std::scoped_lock lock(mutex);
    answers[node] = std::move(answer);
    show_progress(options, formatted("{} of {} done; Ctrl-C keeps what has come", answers.size(),
                                     counted(launch.nodes.size(), "node")));
  };
  os::defer_interrupt();
  if (!launch.nodes.empty()) fleet::run_on_nodes(launch);
  show_progress(options, "");

  Strings files;
  for (const std::string& node : all_nodes) {
    if (folder.holds(node)) files.push_back(folder.file_of(node));
    answers.emplace(node, SavedAnswer{"cancelled"});
  }
  fleet::Collection collection = fleet::collect_reports(files);
  collection.expected = all_nodes;
  for (auto& [node, answer] : answers) {
    add_unsaved(answer, collection);
    collection.silence_reasons[node] = answer.why_silent;
  }
  Strings to_resume = nodes_to_resume(launch, own, collection.nodes);
  if (own.network) {
    launch.nodes = all_nodes;
    collection.networks = fleet::load_network_records(folder.path);
    add_network_test(launch, options, folder.path, collection);
    to_resume = those_with_sound_links(to_resume, collection);
  }
  if (!options.redact) append(collection.remarks, remarks_about(without_gpus, to_resume));
  return deliver_summary(std::move(collection), options);
}

}  // namespace

Command fleet_run_command(Options& options) {
  const auto own = std::make_shared<FleetRunOptions>();
  fleet::Launch& launch = own->launch;
  const OptionList list{
      required({"--via", choice_of<Via>(&launch.via), "The engine that reaches the nodes"}),
      {"-w,--nodes", &own->nodes, "A node set, such as gpu[001-128]", "SET"},
      {"-p,--partition", &launch.partition, "The nodes of this Slurm partition", "NAME"},
      {"--reservation", &launch.reservation, "The nodes of this Slurm reservation", "NAME"},
      {"--drained", &launch.drained, "Also test nodes that Slurm has drained; needs root"},
      level_option(options),
      {"--duration", &options.duration, "How long to burn", "TIME"},
      {"--network", &own->network,
       "Then test the links between the nodes with NCCL, on their free GPUs"},
      {"--nccl", &own->nccl, "Where libnccl.so.2 is on the nodes", "PATH", Completion::files},
      {"--broadcast", &launch.broadcast, "Have Slurm copy this program to the nodes"},
      {"--remote", &own->remote, "Where cuda-doctor is on the nodes; by default, where it is here",
       "PATH", Completion::files},
      {"--reports", &own->folder, "Save each node's report in this folder (cuda-doctor-reports)",
       "DIR", Completion::files},
      {"--resume", &own->resume, "Run only the nodes that have no report there"},
      {"--fanout", Count{&launch.fanout, 256}, "How many nodes at once (64)", "N"},
      {"--engine-option", &launch.engine_options,
       "For srun or clush, as in --engine-option=--account=ops", "OPTION"},
      {"--timeout", &options.timeout_seconds,
       "How long to wait for one node; by default what suits the level", "SECONDS"},
      {"validate-options", &own->for_validate, "After --: options for validate on each node",
       "OPTION"}};
  return in_fleet_group(
      {.name = "run",
       .description =
           "Validate nodes through Slurm or ClusterShell; options after -- go to validate",
       .options = list,
       .times_each_node = true,
       .run = [&options, own] { return run_fleet(options, *own); }},
      options);
}

}  // namespace doctor::commands
