#include "probes/command/family.hpp"

#include <future>

#include "util/deadline.hpp"
#include "util/format.hpp"

namespace doctor::probes {

bool Family::is_descendant(const std::string& pid, const std::string& ancestor) {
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
void Family::look_at(const std::string& pid, Seen& seen) {
  const std::string folder = "/proc/" + pid;
  const auto threads = files_.list(folder + "/task").value_or({});
  if (threads.size() < 2 && !lists_libraries_) return;
  const std::string maps = files_.text(folder + "/maps", 16U << 20);
  seen.started_driver |= contains(maps, "/dev/nvidiactl");
  seen.made_context |= contains(maps, "/dev/nvidia-uvm");
  if (contains(maps, "/libcuda.so") && !seen.made_context) {
    for (const os::FolderEntry& thread : threads) {
      const std::string name = files_.text(formatted("{}/task/{}/comm", folder, thread.name));
      seen.made_context |= name.starts_with("cuda-EvtHandlr");
    }
  }
  if (!lists_libraries_ || maps.empty()) return;
  SeenProcess& process = mapped_[pid];
  process = {std::string(before(files_.text(folder + "/cmdline"), {"\0", 1}))};
  for (const std::string_view line : lines_of(maps)) {
    if (contains(line, ".so")) add_once(process.libraries, "/" + std::string(after(line, "/")));
  }
}

std::set<std::string> Family::look(Seen& seen) {
  std::set<std::string> alive;
  for (const os::FolderEntry& entry : files_.list("/proc").value_or({})) {
    if (all_digits(entry.name)) alive.insert(entry.name);
  }
  std::erase_if(descends_, [&](const auto& each) { return !alive.contains(each.first); });
  const std::string self = files_.link_target("/proc/self").value_or("");
  for (const std::string& pid : alive) {
    if (is_descendant(pid, self)) look_at(pid, seen);
  }
  return alive;
}

void Family::collect_finished(const std::set<std::string>& live_processes, Seen& seen) {
  std::erase_if(mapped_, [&](const auto& each) {
    const bool has_ended = !live_processes.contains(each.first);
    if (has_ended) seen.add(each.second);
    return has_ended;
  });
}

bool uses_gpu_during(const os::Files& files, const std::function<void()>& work) {
  Family family(files, false);
  Seen seen;
  std::future<void> done = std::async(std::launch::async, work);
  while (!seen.made_context && done.wait_for(Milliseconds(20)) != std::future_status::ready) {
    family.look(seen);
  }
  done.get();
  return seen.made_context;
}

}  // namespace doctor::probes
