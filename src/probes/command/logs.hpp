#pragma once

#include <map>
#include <set>
#include <string>

#include "probes/command/seen.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

/// Has the loader, the driver and NCCL write logs while a command runs, and reads them.
class CommandLogs {
 public:
  CommandLogs(const Context& context, const Strings& arguments);

  /// None of them is one that the user has set.
  const std::map<std::string, std::string>& variables() const { return variables_; }
  bool has_loader_log() const { return variables_.contains("LD_DEBUG"); }

  /// So that a long job, or one of many processes, does not fill the folder.
  void collect_finished(const std::set<std::string>& live_processes, Seen& seen) const;
  void collect_all(Seen& seen) const;
  void remove_all() const;

 private:
  struct UsersLog {
    std::string path;
    std::uint64_t first_size = 0;
  };

  UsersLog users_log(const std::string& variable) const;
  Strings own_files() const;
  void collect(const std::string& file, Seen& seen) const;

  const Context& context_;
  std::string prefix_;  ///< Of the logs' paths. Empty where there are none.
  std::map<std::string, std::string> variables_;
  UsersLog users_driver_log_;
  UsersLog users_nccl_log_;
};

}  // namespace doctor::probes
