#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "os/foreground.hpp"
#include "probes/context.hpp"
#include "util/reflect.hpp"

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
};
BOOST_DESCRIBE_STRUCT(Seen, (),
                      (processes, loader_logged, saw_every_process, started_driver, made_context,
                       driver_log, nccl_log))

/// Has the loader, the driver and NCCL write logs, and looks at the command's processes in /proc.
/// docs/run.md gives the reasons for how it does so.
class CommandWatcher final : public os::Watcher {
 public:
  explicit CommandWatcher(const Context& context);

  /// None of them is one that the user has set.
  const std::map<std::string, std::string>& variables() const { return variables_; }

  void look(int ancestor) override;
  /// A Seen, encoded.
  std::string finish(bool looked_often) override;
  void clean_up() override;

 private:
  struct UsersLog {
    std::string path;
    std::uint64_t first_size = 0;
  };

  void ask_for_logs();
  UsersLog users_log(const std::string& variable) const;
  std::string added_to(const UsersLog& log) const;
  bool is_descendant(const std::string& pid, const std::string& ancestor);
  void look_at(const std::string& pid);
  Strings own_files() const;
  void collect(const std::string& file);
  void add_process(SeenProcess process);

  const Context& context_;
  std::string prefix_;  ///< Of the logs' paths. Empty where there is no place for them.
  std::map<std::string, std::string> variables_;
  UsersLog users_driver_log_;
  UsersLog users_nccl_log_;
  std::map<std::string, bool> descends_;
  std::map<std::string, SeenProcess> mapped_;
  Deadline next_collection_{Milliseconds(1000)};
  Seen seen_;
};

}  // namespace doctor::probes
