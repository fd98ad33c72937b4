#include "probes/command/watcher.hpp"

#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "util/json.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

constexpr std::size_t kept_log_bytes = 4000;
constexpr std::uint64_t largest_log_bytes = 4U << 20;

// Where the loader can't make its file, it writes to the program's standard output. So the files go
// right into a folder that every user, container and node has, and that outlasts the doctor.
std::string folder_for_logs(const os::Files& files) {
  constexpr std::uint64_t least_free_bytes = 16U << 20;
  constexpr unsigned anyone_may_write = 03;
  // The log would take that stream's place.
  if (os::started_with_closed_stream()) return {};
  // Past such a limit, a line of the log would kill the program.
  const std::string limit = line_with(files.text("/proc/self/limits"), {"Max file size"});
  if (!trim(after(limit, "size")).starts_with("unlimited")) return {};
  for (const char* folder : {"/dev/shm", "/tmp"}) {
    const bool is_open =
        (files.info(folder).value_or({}).mode & anyone_may_write) == anyone_may_write;
    if (!is_open || files.volume(folder).value_or({}).free_bytes < least_free_bytes) continue;
    try {
      const std::string test = os::watched_path(folder, "cuda-doctor-");
      os::replace_file(test, "", os::Durability::none);
      os::remove_file(test);
      return folder;
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

bool nccl_log_is_set_up(const Context& context) {
  if (context.environment.is_set("NCCL_DEBUG") || context.environment.is_set("NCCL_DEBUG_FILE")) {
    return true;
  }
  const Strings files{context.variable("NCCL_CONF_FILE"), context.variable("HOME") + "/.nccl.conf",
                      "/etc/nccl.conf"};
  return std::ranges::any_of(files, [&](const std::string& file) {
    return contains(context.files.text(file), "NCCL_DEBUG");
  });
}

std::string end_of(const os::Files& files, const std::string& file, std::uint64_t start) {
  constexpr std::size_t most_read = 1U << 20;
  const auto mapped = files.map(file);
  if (!mapped || start >= mapped->bytes.size()) return {};
  std::string_view bytes = mapped->bytes.substr(start);
  if (bytes.size() > most_read) bytes.remove_prefix(bytes.size() - most_read);
  return mapped->copy(bytes);
}

// Without the times and thread ids, and each line only once. A healthy torch asks for its context
// before it has one.
void add_driver_lines(std::string& log, std::string_view text) {
  for (const std::string_view line : lines_of(text)) {
    const std::string message = std::string(after(line, "[E] ")) + "\n";
    if (contains_any(message, {"No CUDA context is current", "Returning 201 "})) continue;
    if (message != "\n" && !contains(log, message)) add_keeping_end(log, message, kept_log_bytes);
  }
}

void add_nccl_lines(std::string& log, std::string_view text) {
  for (const std::string_view line : lines_of(text)) {
    const std::string message = "NCCL WARN " + std::string(after(line, "NCCL WARN ")) + "\n";
    if (!contains(line, "NCCL WARN ") || contains(log, message)) continue;
    add_keeping_end(log, message, kept_log_bytes);
  }
}

// Each exec starts a new list in the same file. Its first object is the program.
std::vector<SeenProcess> processes_in_loader_log(std::string_view text) {
  std::vector<SeenProcess> processes;
  std::set<std::string_view> known;
  bool next_is_program = false;
  for (const std::string_view line : lines_of(text)) {
    if (line.ends_with("Initial object scopes")) {
      next_is_program = true;
      known.clear();
    }
    std::string_view object = after(line, "\tobject=");
    object = object.substr(0, object.rfind(" ["));
    if (object.empty() || !known.insert(object).second) continue;
    if (std::exchange(next_is_program, false)) {
      processes.push_back({std::string(object)});
    } else if (contains(object, '/')) {
      if (processes.empty()) processes.emplace_back();
      processes.back().libraries.emplace_back(object);
    }
  }
  return processes;
}

}  // namespace

CommandWatcher::CommandWatcher(const Context& context) : context_(context) {
  if (os::on_windows) return;
  users_driver_log_ = users_log("CUDA_LOG_FILE");
  users_nccl_log_ = users_log("NCCL_DEBUG_FILE");
  const std::string folder = folder_for_logs(context.files);
  if (folder.empty()) return;
  prefix_ = os::watched_path(folder, "cuda-doctor-") + "-";
  os::remove_all_at_exit(prefix_);
  ask_for_logs();
}

void CommandWatcher::ask_for_logs() {
  const os::Environment& environment = context_.environment;
  if (!environment.is_set("LD_DEBUG") && !environment.is_set("LD_DEBUG_OUTPUT")) {
    // Every other word that lists the libraries also writes as the program ends. A shell script may
    // by then have given the log's descriptor to a file of its own, as in "exec 3>&1".
    variables_["LD_DEBUG"] = "scopes";
    variables_["LD_DEBUG_OUTPUT"] = prefix_ + "loader";
  }
  if (!environment.is_set("CUDA_LOG_FILE")) variables_["CUDA_LOG_FILE"] = prefix_ + "driver";
  if (!nccl_log_is_set_up(context_)) {
    variables_["NCCL_DEBUG"] = "WARN";
    variables_["NCCL_DEBUG_FILE"] = prefix_ + "nccl.%p";
  }
}

CommandWatcher::UsersLog CommandWatcher::users_log(const std::string& variable) const {
  const std::string file = context_.variable(variable);
  return {file, context_.files.info(file).value_or({}).size};
}

std::string CommandWatcher::added_to(const UsersLog& log) const {
  return end_of(context_.files, log.path, log.first_size);
}

bool CommandWatcher::is_descendant(const std::string& pid, const std::string& ancestor) {
  const auto [known, is_new] = descends_.emplace(pid, false);
  if (!is_new) return known->second;
  // "PID (NAME) STATE PARENT ...", where the name may hold anything.
  const std::string status = context_.files.text("/proc/" + pid + "/stat");
  const Strings fields = words_of(status.substr(status.rfind(')') + 1));
  known->second =
      fields.size() > 1 && (fields[1] == ancestor || is_descendant(fields[1], ancestor));
  return known->second;
}

// cuInit starts a thread and maps the control device. A context adds a thread of another name, and
// maps the unified memory device, where the system has one.
void CommandWatcher::look_at(const std::string& pid) {
  const os::Files& files = context_.files;
  const std::string folder = "/proc/" + pid;
  const auto threads = files.list(folder + "/task").value_or({});
  const bool needs_libraries = !variables_.contains("LD_DEBUG");
  if (threads.size() < 2 && !needs_libraries) return;
  const std::string maps = files.text(folder + "/maps", 16U << 20);
  seen_.started_driver |= contains(maps, "/dev/nvidiactl");
  seen_.made_context |= contains(maps, "/dev/nvidia-uvm");
  if (contains(maps, "/libcuda.so") && !seen_.made_context) {
    for (const os::FolderEntry& thread : threads) {
      const std::string name = files.text(formatted("{}/task/{}/comm", folder, thread.name));
      seen_.made_context |= name.starts_with("cuda-EvtHandlr");
    }
  }
  if (!needs_libraries || maps.empty()) return;
  SeenProcess& process = mapped_[pid];
  process = {std::string(before(files.text(folder + "/cmdline"), {"\0", 1}))};
  for (const std::string_view line : lines_of(maps)) {
    if (contains(line, ".so")) add_once(process.libraries, "/" + std::string(after(line, "/")));
  }
}

void CommandWatcher::look(int ancestor) {
  if (seen_.made_context && !next_collection_.passed()) return;
  std::set<std::string> alive;
  for (const os::FolderEntry& entry : context_.files.list("/proc").value_or({})) {
    if (all_digits(entry.name)) alive.insert(entry.name);
  }
  std::erase_if(descends_, [&](const auto& each) { return !alive.contains(each.first); });
  for (const std::string& pid : alive) {
    if (is_descendant(pid, std::to_string(ancestor))) look_at(pid);
  }
  if (!next_collection_.passed()) return;
  // So that a long job, or one of many processes, does not fill the folder.
  for (const std::string& file : own_files()) {
    const std::string pid(after(path::name(file), "."));
    const bool is_large = context_.files.info(file).value_or({}).size > largest_log_bytes;
    if (!is_large && (pid.empty() || alive.contains(pid))) continue;
    collect(file);
    if (is_large) {
      os::empty_file(file);
    } else {
      os::remove_file(file);
    }
  }
  std::erase_if(mapped_, [&](const auto& each) {
    if (!alive.contains(each.first)) add_process(each.second);
    return !alive.contains(each.first);
  });
  next_collection_ = Deadline(Milliseconds(1000));
}

Strings CommandWatcher::own_files() const {
  if (prefix_.empty()) return {};
  return context_.files.matching(path::parent(prefix_), path::name(prefix_) + "*");
}

void CommandWatcher::add_process(SeenProcess process) {
  constexpr std::size_t most_processes = 200;
  std::vector<SeenProcess>& processes = seen_.processes;
  if (has(processes, process)) return;
  // A large build starts many small tools. The program that matters loads more than they do.
  const auto size = [](const SeenProcess& each) { return each.libraries.size(); };
  if (processes.size() >= most_processes) {
    processes.erase(std::ranges::min_element(processes, {}, size));
  }
  processes.push_back(std::move(process));
}

void CommandWatcher::collect(const std::string& file) {
  const std::string_view kind = std::string_view(file).substr(prefix_.size());
  if (kind.starts_with("driver"))
    add_driver_lines(seen_.driver_log, end_of(context_.files, file, 0));
  if (kind.starts_with("nccl")) add_nccl_lines(seen_.nccl_log, end_of(context_.files, file, 0));
  if (!kind.starts_with("loader")) return;
  for (SeenProcess& process :
       processes_in_loader_log(context_.files.text(file, 4 * largest_log_bytes))) {
    seen_.loader_logged = true;
    add_process(std::move(process));
  }
}

std::string CommandWatcher::finish(bool looked_often) {
  for (const std::string& file : own_files()) collect(file);
  for (const auto& [pid, process] : mapped_) add_process(process);
  add_driver_lines(seen_.driver_log, added_to(users_driver_log_));
  add_nccl_lines(seen_.nccl_log, added_to(users_nccl_log_));
  seen_.saw_every_process = looked_often && context_.files.exists("/proc/self/maps");
  return encode(seen_);
}

void CommandWatcher::clean_up() {
  for (const std::string& file : own_files()) os::remove_file(file);
}

}  // namespace doctor::probes
