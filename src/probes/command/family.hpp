#pragma once

#include <map>
#include <set>
#include <string>

#include "os/files.hpp"
#include "probes/command/seen.hpp"

namespace doctor::probes {

/// The descendants of this process, as /proc shows them.
class Family {
 public:
  Family(const os::Files& files, bool lists_libraries)
      : files_(files), lists_libraries_(lists_libraries) {}

  /// Looks for signs of GPU use. Returns the ids of all the machine's processes.
  std::set<std::string> look(Seen& seen);
  /// Adds the libraries of the processes that are not among these.
  void collect_finished(const std::set<std::string>& live_processes, Seen& seen);

 private:
  bool is_descendant(const std::string& pid, const std::string& ancestor);
  void look_at(const std::string& pid, Seen& seen);

  const os::Files& files_;
  bool lists_libraries_;
  std::map<std::string, bool> descends_;
  std::map<std::string, SeenProcess> mapped_;
};

/// Does the work, and says whether a child of this process had a CUDA context meanwhile.
bool uses_gpu_during(const os::Files& files, const std::function<void()>& work);

}  // namespace doctor::probes
