#pragma once

#include <map>
#include <string>

#include "os/foreground.hpp"
#include "probes/command/family.hpp"
#include "probes/command/logs.hpp"

namespace doctor::probes {

/// Looks at a command's processes in /proc, and collects its logs.
class CommandWatcher final : public os::Watcher {
 public:
  CommandWatcher(const Context& context, const Strings& arguments)
      : files_(context.files),
        logs_(context, arguments),
        family_(context.files, !logs_.has_loader_log()) {}

  const std::map<std::string, std::string>& variables() const override { return logs_.variables(); }
  bool opens_file_in_command() const override { return logs_.has_loader_log(); }
  void look() override;
  /// A Seen, encoded.
  std::string finish(bool looked_often) override;
  void clean_up() override { logs_.remove_all(); }

 private:
  const os::Files& files_;
  CommandLogs logs_;
  Family family_;
  Deadline next_collection_{Milliseconds(1000)};
  Seen seen_;
};

}  // namespace doctor::probes
