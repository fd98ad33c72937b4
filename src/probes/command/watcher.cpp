#include "probes/command/watcher.hpp"

#include "util/json.hpp"

namespace doctor::probes {
bool CommandWatcher::is_descendant(const std::string& pid, const std::string& ancestor) {
  const auto [known, is_new] = descends_.emplace(pid, false);
  if (!is_new) return known->second;
  // "PID (NAME) STATE PARENT ...", where the name may hold anything.
  const std::string status = files_.text("/proc/" + pid + "/stat");
  const Strings fields = words_of(status.substr(status.rfind(')') + 1));
  known->second =
      fields.size() > 1 && (fields[1] == ancestor || is_descendant(fields[1], ancestor));
  return known->second;
}

// cuInit starts a thread and maps the control device. A context adds a thread of another name, and
// maps the unified memory device, where the system has one.
void CommandWatcher::look_at(const std::string& pid) {
  const std::string folder = "/proc/" + pid;
  const auto threads = files_.list(folder + "/task").value_or({});
  const bool needs_libraries = !logs_.has_loader_log();
  if (threads.size() < 2 && !needs_libraries) return;
  const std::string maps = files_.text(folder + "/maps", 16U << 20);
  seen_.started_driver |= contains(maps, "/dev/nvidiactl");
  seen_.made_context |= contains(maps, "/dev/nvidia-uvm");
  if (contains(maps, "/libcuda.so") && !seen_.made_context) {
    for (const os::FolderEntry& thread : threads) {
      const std::string name = files_.text(formatted("{}/task/{}/comm", folder, thread.name));
      seen_.made_context |= name.starts_with("cuda-EvtHandlr");
    }
  }
  if (!needs_libraries || maps.empty()) return;
  SeenProcess& process = mapped_[pid];
  process = {std::string(before(files_.text(folder + "/cmdline"), {"\0", 1}))};
  for (const std::string_view line : lines_of(maps)) {
    if (contains(line, ".so")) add_once(process.libraries, "/" + std::string(after(line, "/")));
  }
}

void CommandWatcher::look(int ancestor) {
  if (seen_.made_context && !next_collection_.passed()) return;
  std::set<std::string> alive;
  for (const os::FolderEntry& entry : files_.list("/proc").value_or({})) {
    if (all_digits(entry.name)) alive.insert(entry.name);
  }
  std::erase_if(descends_, [&](const auto& each) { return !alive.contains(each.first); });
  for (const std::string& pid : alive) {
    if (is_descendant(pid, std::to_string(ancestor))) look_at(pid);
  }
  if (!next_collection_.passed()) return;
  logs_.collect_finished(alive, seen_);
  std::erase_if(mapped_, [&](const auto& each) {
    if (!alive.contains(each.first)) seen_.add(each.second);
    return !alive.contains(each.first);
  });
  next_collection_ = Deadline(Milliseconds(1000));
}

std::string CommandWatcher::finish(bool looked_often) {
  logs_.collect_all(seen_);
  for (const auto& [pid, process] : mapped_) seen_.add(process);
  seen_.saw_every_process = looked_often && files_.exists("/proc/self/maps");
  return encode(seen_);
}

}  // namespace doctor::probes
