#include "fleet/launchers.hpp"

#include <atomic>
#include <future>
#include <map>
#include <random>

#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/process.hpp"
#include "output/pasted_report.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/node_set.hpp"
#include "util/shell.hpp"

namespace doctor::fleet {
namespace {

constexpr Milliseconds interrupt_poll{200};

os::Command engine_command(Strings arguments) {
  const auto environment = os::Environment::of_this_process();
  const std::string program =
      os::real_files().find_program(arguments.front(), environment.entries("PATH"));
  if (program.empty()) throw InputError(formatted("{} is not on PATH", arguments.front()));
  arguments.front() = program;
  return {arguments, environment};
}

std::string ask_slurm(const Strings& arguments) {
  const auto answer =
      os::run(engine_command(arguments), Deadline(Milliseconds(60'000)), {}, 64U << 20);
  if (!answer.exit.succeeded())
    throw InputError(formatted(
        "{} failed: {}", arguments.front(),
        answer.exit.timed_out ? "Slurm does not answer" : trim(answer.errors + answer.output)));
  return answer.output;
}

/// Passes on each line until the output ends. False where the deadline or Ctrl-C came first.
bool follow(os::Child& child, const Deadline& deadline,
            const std::function<void(const std::string&)>& take) {
  while (!deadline.passed() && !os::interrupted()) {
    const Deadline moment = deadline.at_most(interrupt_poll);
    if (const auto line = child.read_line(moment)) {
      take(*line);
    } else if (!moment.passed()) {
      return true;
    }
  }
  return false;
}

void add_line(std::string& output, std::string_view line) {
  if (output.size() <= output::largest_report_bytes) output.append(line) += '\n';
}

// Grouped by these words, so the node's own name is taken out of them.
std::string excuse_for(const std::string& node, std::string_view words) {
  if (contains_any(words, {"nodes are busy", "Immediate execution impossible"})) return "busy";
  const auto lines = lines_of(trim(words));
  return lines.empty() ? "answered with nothing"
                       : "answered without a report: " +
                             shortened(replace_all(lines.front(), node, "NODE"), 160);
}

/// False where the command had to be given up.
bool run_for_node(const Launch& launch, const std::string& node, const Strings& arguments) {
  os::Child child(engine_command(arguments));
  child.close_input();
  std::string output;
  const bool ended = follow(child, Deadline(launch.patience),
                            [&](const std::string& line) { add_line(output, line); });
  child.finish(Deadline(Milliseconds(ended ? 5000 : 0)));
  launch.answered(
      node, output,
      ended ? excuse_for(node, output + child.errors())
            : (os::interrupted() ? "cancelled" : "too slow: no report in the time allowed"));
  return ended;
}

// "gpu:h100:8(S:0-1),shard:64" has 8.
int gpus_in(std::string_view resources) {
  int count = 0;
  for (const std::string& resource : split(resources, ',')) {
    const std::string_view plain = before(resource, "(");
    if (plain.starts_with("gpu:"))
      count += leading_int(plain.substr(plain.rfind(':') + 1)).value_or(0);
  }
  return count;
}

struct SlurmNode {
  std::string state;
  int gpus = 0;
  std::string partition;
};

std::map<std::string, SlurmNode> slurm_states(const Launch& launch) {
  Strings query{"sinfo", "--Node", "--noheader", "--format=%N %T %G %R"};
  if (!launch.partition.empty()) query.push_back("--partition=" + launch.partition);
  std::map<std::string, SlurmNode> nodes;
  for (const std::string& line : split(ask_slurm(query), '\n')) {
    if (const Strings words = words_of(line); words.size() == 4)
      nodes.emplace(words[0], SlurmNode{words[1], gpus_in(words[2]), words[3]});
  }
  return nodes;
}

// Empty where the node can take a job now. A '*' marks one that does not respond.
std::string slurm_excuse(const SlurmNode* node) {
  if (node == nullptr) return "not known to Slurm, or not in this partition";
  if (starts_with_any(node->state, {"alloc", "mix", "comp"})) return "busy";
  return node->state.ends_with('*') || starts_with_any(node->state, {"down", "drain", "fail",
                                                                     "unknown", "inval", "future"})
             ? "down in Slurm: " + node->state
             : "";
}

Strings srun_arguments(const Launch& launch, const std::string& name, const SlurmNode& node,
                       const std::string& job) {
  Strings arguments{"srun",
                    "--nodes=1",
                    "--ntasks=1",
                    "--exclusive",
                    "--immediate=30",
                    "--quiet",
                    "--chdir=/",
                    "--nodelist=" + name,
                    "--job-name=" + job,
                    "--partition=" + node.partition,
                    formatted("--time={}", launch.patience.count() / 60'000 + 1)};
  if (node.gpus > 0) arguments.push_back(formatted("--gres=gpu:{}", node.gpus));
  if (!launch.reservation.empty()) arguments.push_back("--reservation=" + launch.reservation);
  if (launch.broadcast) arguments.push_back(formatted("--bcast=/tmp/{}-{}", job, name));
  append(arguments, launch.engine_options);
  append(arguments, launch.command);
  if (launch.broadcast) arguments.emplace_back("--remove-own-file");
  return arguments;
}

}  // namespace

Strings slurm_nodes(const Launch& launch) {
  if (!launch.reservation.empty()) {
    return expand_node_set(before(
        after(ask_slurm({"scontrol", "--oneliner", "show", "reservation", launch.reservation}),
              " Nodes="),
        " "));
  }
  Strings names;
  for (const auto& [name, node] : slurm_states(launch)) names.push_back(name);
  return names;
}

// One job for each node: a single job would wait for the busiest, and end with the first that dies.
void launch_by_slurm(const Launch& launch) {
  const auto states = slurm_states(launch);
  const std::string job = formatted("cuda-doctor-{:08x}", std::random_device()());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> any_given_up = false;
  const auto work = [&] {
    for (std::size_t i = next++; i < launch.nodes.size() && !os::interrupted(); i = next++) {
      const std::string& name = launch.nodes[i];
      if (const std::string excuse =
              slurm_excuse(states.contains(name) ? &states.at(name) : nullptr);
          !excuse.empty()) {
        launch.answered(name, "", excuse);
      } else if (!run_for_node(launch, name, srun_arguments(launch, name, states.at(name), job))) {
        any_given_up = true;
      }
    }
  };
  std::vector<std::future<void>> lanes(
      std::min(launch.nodes.size(), static_cast<std::size_t>(launch.fanout)));
  for (auto& lane : lanes) lane = std::async(std::launch::async | std::launch::deferred, work);
  for (auto& lane : lanes) lane.get();
  // A killed srun leaves its allocation behind.
  if (any_given_up)
    os::run(engine_command({"scancel", "--name=" + job}), Deadline(Milliseconds(10'000)));
}

void launch_by_clush(const Launch& launch) {
  Strings arguments{"clush",
                    "--nostdin",
                    "--color=never",
                    "-w",
                    fold_node_set(launch.nodes),
                    formatted("--fanout={}", launch.fanout),
                    formatted("--command_timeout={}", launch.patience.count() / 1000 + 1)};
  append(arguments, launch.engine_options);
  Strings words;
  for (const std::string& word : launch.command) words.push_back(shell_word(Shell::bash, word));
  arguments.push_back(join(words, " "));
  os::Command command = engine_command(arguments);
  command.environment.set("PYTHONUNBUFFERED", "1");
  os::Child child(command);
  child.close_input();

  std::map<std::string, std::string> waiting;
  for (const std::string& node : launch.nodes) waiting[node];
  const auto waves = std::ssize(launch.nodes) / launch.fanout + 1;
  follow(child, Deadline((launch.patience + Milliseconds(30'000)) * waves),
         [&](const std::string& line) {
           const auto node = waiting.find(std::string(before(line, ": ")));
           if (node == waiting.end()) return;
           add_line(node->second, after(line, ": "));
           if (after(line, ": ") != "}" || !contains(node->second, "\"schema_version\"")) return;
           launch.answered(node->first, node->second, "answered with a damaged report");
           waiting.erase(node);
         });
  child.finish(Deadline(Milliseconds(os::interrupted() ? 0 : 5000)));
  for (const auto& [node, output] : waiting) {
    const std::string complaint(before(after("\n" + child.errors(), "\n" + node + ": "), "\n"));
    const bool slow = contains(child.errors(), "clush: " + node + ": command timeout");
    launch.answered(node, output,
                    os::interrupted() ? "cancelled"
                                      : (slow ? "too slow: no report in the time allowed"
                                              : excuse_for(node, join({complaint, output}, "\n"))));
  }
}

void launch_here(const Launch& launch) {
  for (const std::string& node : launch.nodes) run_for_node(launch, node, launch.command);
}

}  // namespace doctor::fleet
