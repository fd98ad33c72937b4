#pragma once

#include <string>
#include <vector>

#include "util/lists.hpp"
#include "util/reflect.hpp"
#include "util/text.hpp"

namespace doctor::probes {

struct SeenProcess {
  std::string program;  ///< As it was started: a path, or a name on PATH.
  Strings libraries;

  bool operator==(const SeenProcess&) const = default;
};
BOOST_DESCRIBE_STRUCT(SeenProcess, (), (program, libraries))

/// What a CommandWatcher has seen.
struct Seen {
  std::vector<SeenProcess> processes;
  bool loader_logged = false;
  bool saw_every_process = false;
  bool started_driver = false;
  bool made_context = false;
  std::string driver_log;
  std::string nccl_log;

  void add(SeenProcess process) {
    constexpr std::size_t most_processes = 200;
    if (has(processes, process)) return;
    // A large build starts many small tools. The program that matters loads more than they do.
    const auto size = [](const SeenProcess& each) { return each.libraries.size(); };
    if (processes.size() >= most_processes) {
      processes.erase(std::ranges::min_element(processes, {}, size));
    }
    processes.push_back(std::move(process));
  }
};
BOOST_DESCRIBE_STRUCT(Seen, (),
                      (processes, loader_logged, saw_every_process, started_driver, made_context,
                       driver_log, nccl_log))

}  // namespace doctor::probes
