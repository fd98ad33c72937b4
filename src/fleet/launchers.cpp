#include "fleet/launchers.hpp"

#include <atomic>
#include <map>
#include <random>

#include "fleet/parallel.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/process.hpp"
#include "output/cut.hpp"
#include "output/pasted_report.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/node_set.hpp"
#include "util/shell.hpp"

namespace doctor::fleet {
namespace {

using namespace std::chrono_literals;

os::Command engine_command(Strings arguments) {
  const auto environment = os::Environment::of_this_process();
  const std::string program =
      os::real_files().find_program(arguments.front(), environment.entries("PATH"));
  if (program.empty()) throw InputError(formatted("{} is not on PATH", arguments.front()));
  arguments.front() = program;
  return {arguments, environment};
}

std::string ask_slurm(const Strings& arguments) {
  const auto answer = os::run(engine_command(arguments), Deadline(60s), {}, 64U << 20);
  if (answer.exit.succeeded()) return answer.output;
  std::string why = answer.errors + answer.output;
  if (answer.exit.timed_out) why = "Slurm does not answer";
  throw InputError(formatted("{} failed: {}", arguments.front(), trim(why)));
}

/// Passes on each line until the output ends. False where the deadline or Ctrl-C came first.
bool follow(os::Child& child, const Deadline& deadline,
            const std::function<void(const std::string&)>& take) {
  while (!deadline.passed() && !os::interrupted()) {
    const Deadline moment = deadline.at_most(200ms);
    if (const auto line = child.read_line(moment)) {
      take(*line);
    } else if (!moment.passed()) {
      return true;
    }
  }
  return false;
}

bool is_too_large(std::string_view output) { return output.size() > output::largest_report_bytes; }

void add_line(std::string& output, std::string_view line) {
  if (!is_too_large(output)) output.append(line) += '\n';
}

// Nodes are grouped by these words, so the node's own name is taken out of them.
std::string why_no_report(const std::string& node, std::string_view answer, bool in_time) {
  if (!in_time && os::interrupted()) return "cancelled";
  if (!in_time) return "too slow: no report in the time allowed";
  if (is_too_large(answer)) {
    return "answered with more than the limit of " + byte_size(output::largest_report_bytes);
  }
  if (contains_any(answer, {"nodes are busy", "Immediate execution impossible"})) return "busy";
  const auto lines = lines_of(trim(answer));
  if (lines.empty()) return "answered with nothing";
  const std::string first_line = replace_all(lines.front(), node, "NODE");
  return "answered without a report: " + output::cut_to(first_line, 160);
}

/// False where the command had to be given up.
bool run_for_node(const Launch& launch, const std::string& node, const Strings& arguments) {
  os::Child child(engine_command(arguments));
  child.close_input();
  std::string output;
  const bool ended = follow(child, Deadline(launch.timeout),
                            [&](const std::string& line) { add_line(output, line); });
  child.finish(Deadline(ended ? 5s : 0s));
  launch.answered(node, output, why_no_report(node, output + child.errors(), ended));
  return ended;
}

// "gpu:h100:8(S:0-1),shard:64" has 8.
int gpus_in(std::string_view resources) {
  int count = 0;
  for (const std::string& resource : split(resources, ',')) {
    if (!resource.starts_with("gpu:")) continue;
    count += leading_int(split(before(resource, "("), ':').back()).value_or(0);
  }
  return count;
}

struct SlurmNode {
  std::string state;
  int gpus = 0;
  std::string partition;
};
using SlurmNodes = std::map<std::string, SlurmNode>;

SlurmNodes slurm_states(const Launch& launch) {
  Strings query{"sinfo", "--Node", "--noheader", "--format=%N %T %G %R"};
  if (!launch.partition.empty()) query.push_back("--partition=" + launch.partition);
  SlurmNodes nodes;
  for (const std::string& line : split(ask_slurm(query), '\n')) {
    const Strings words = words_of(line);
    if (words.size() != 4) continue;
    nodes.emplace(words[0], SlurmNode{words[1], gpus_in(words[2]), words[3]});
  }
  return nodes;
}

// Empty where the node can take a job now. A '*' marks one that does not respond.
std::string why_unavailable(const SlurmNodes& nodes, const std::string& name) {
  if (!nodes.contains(name)) return "not known to Slurm, or not in this partition";
  const std::string& state = nodes.at(name).state;
  if (starts_with_any(state, {"alloc", "mix", "comp"})) return "busy";
  const bool down = starts_with_any(state, {"down", "drain", "fail", "unknown", "inval", "future"});
  if (down || state.ends_with('*')) return "down in Slurm: " + state;
  return {};
}

Strings srun_arguments(const Launch& launch, const std::string& name, const SlurmNode& node,
                       const std::string& job) {
  Strings arguments{"srun", "--nodes=1", "--ntasks=1", "--exclusive", "--immediate=30", "--quiet"};
  append(arguments, {"--chdir=/", "--nodelist=" + name, "--job-name=" + job});
  arguments.push_back("--partition=" + node.partition);
  arguments.push_back(formatted("--time={}", launch.timeout / 1min + 1));
  if (node.gpus > 0) arguments.push_back(formatted("--gres=gpu:{}", node.gpus));
  if (!launch.reservation.empty()) arguments.push_back("--reservation=" + launch.reservation);
  if (launch.broadcast) arguments.push_back(formatted("--bcast=/tmp/{}-{}", job, name));
  append(arguments, launch.engine_options);
  append(arguments, launch.command);
  if (launch.broadcast) arguments.emplace_back("--remove-own-file");
  return arguments;
}

// One job for each node: a single job would wait for the busiest, and end with the first that dies.
void launch_by_slurm(const Launch& launch) {
  const SlurmNodes states = slurm_states(launch);
  const std::string job = formatted("cuda-doctor-{:08x}", std::random_device()());
  std::atomic<bool> any_given_up = false;
  const auto test_node = [&](std::size_t i) {
    if (os::interrupted()) return;
    const std::string& name = launch.nodes[i];
    const std::string reason = why_unavailable(states, name);
    if (!reason.empty()) return launch.answered(name, "", reason);
    const Strings arguments = srun_arguments(launch, name, states.at(name), job);
    if (!run_for_node(launch, name, arguments)) any_given_up = true;
  };
  for_each_in_parallel(launch.nodes.size(), static_cast<std::size_t>(launch.fanout), test_node);
  // A killed srun leaves its allocation behind.
  if (any_given_up) os::run(engine_command({"scancel", "--name=" + job}), Deadline(10s));
}

os::Command clush_command(const Launch& launch) {
  Strings arguments{"clush", "--nostdin", "--color=never", "-w", fold_node_set(launch.nodes)};
  arguments.push_back(formatted("--fanout={}", launch.fanout));
  arguments.push_back(formatted("--command_timeout={}", launch.timeout / 1s + 1));
  append(arguments, launch.engine_options);
  Strings words;
  for (const std::string& word : launch.command) words.push_back(shell_word(Shell::bash, word));
  arguments.push_back(join(words, " "));
  os::Command command = engine_command(arguments);
  command.environment.set("PYTHONUNBUFFERED", "1");
  return command;
}

// clush puts "NODE: " before each line.
void launch_by_clush(const Launch& launch) {
  os::Child child(clush_command(launch));
  child.close_input();
  std::map<std::string, std::string> waiting;
  for (const std::string& node : launch.nodes) waiting[node];
  const auto take_line = [&](const std::string& line) {
    const auto entry = waiting.find(std::string(before(line, ": ")));
    if (entry == waiting.end()) return;
    std::string& output = entry->second;
    add_line(output, after(line, ": "));
    if (after(line, ": ") != "}" || !contains(output, "\"schema_version\"")) return;
    launch.answered(entry->first, output, "answered with a damaged report");
    waiting.erase(entry);
  };
  const auto waves = std::ssize(launch.nodes) / launch.fanout + 1;
  follow(child, Deadline((launch.timeout + 30s) * waves), take_line);
  child.finish(Deadline(os::interrupted() ? 0s : 5s));

  const std::string errors = "\n" + child.errors();
  for (const auto& [node, output] : waiting) {
    const std::string_view complaint = before(after(errors, "\n" + node + ": "), "\n");
    const bool slow = contains(errors, "clush: " + node + ": command timeout");
    const std::string answer = formatted("{}\n{}", complaint, output);
    launch.answered(node, output, why_no_report(node, answer, !slow && !os::interrupted()));
  }
}

}  // namespace

Strings slurm_nodes(const Launch& launch) {
  if (!launch.reservation.empty()) {
    const std::string line =
        ask_slurm({"scontrol", "--oneliner", "show", "reservation", launch.reservation});
    return expand_node_set(before(after(line, " Nodes="), " "));
  }
  Strings names;
  for (const auto& [name, node] : slurm_states(launch)) names.push_back(name);
  return names;
}

void run_on_nodes(const Launch& launch) {
  if (launch.via == Via::slurm) return launch_by_slurm(launch);
  if (launch.via == Via::clush) return launch_by_clush(launch);
  for (const std::string& node : launch.nodes) run_for_node(launch, node, launch.command);
}

}  // namespace doctor::fleet
