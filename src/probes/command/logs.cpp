#include "probes/command/logs.hpp"

#include "knowledge/command_words.hpp"
#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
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

// A script may set a log's variable by itself, or do what a log would disturb.
std::string text_of_command(const Context& context, Strings arguments) {
  constexpr std::size_t most_scripts = 20;
  constexpr std::size_t longest_script = 256U << 10;
  std::string text = join(arguments, " ");
  arguments.resize(std::min(arguments.size(), most_scripts));
  arguments.front() =
      context.files.find_program(arguments.front(), context.environment.entries("PATH"));
  for (const std::string& file : arguments) {
    // To read a file of /proc or /dev could take from it what the command is to get.
    const std::uint64_t size = context.files.regular_file(file).value_or({}).size;
    if (size == 0 || size > longest_script) continue;
    const std::string script = context.files.text(file);
    if (!contains(script, '\0')) text += "\n" + script;
  }
  return text;
}

// In the ways of a shell and of Python. To only read it does not count.
bool sets_variable(std::string_view script, const std::string& name) {
  const std::string text = replace_all(replace_all(script, "'", "\""), name + "=$" + name, "");
  return contains_any(text, {name + "=", name + ":-", name + "\"] =", name + "\"]=",
                             "setdefault(\"" + name, "setenv " + name});
}

bool nccl_conf_sets_log(const Context& context) {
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

CommandLogs::CommandLogs(const Context& context, const Strings& arguments) : context_(context) {
  if (os::on_windows) return;
  users_driver_log_ = users_log("CUDA_LOG_FILE");
  users_nccl_log_ = users_log("NCCL_DEBUG_FILE");
  const std::string command = text_of_command(context, arguments);
  if (knowledge::rules_out_logs(command)) return;
  const std::string folder = folder_for_logs(context.files);
  if (folder.empty()) return;
  prefix_ = os::watched_path(folder, "cuda-doctor-") + "-";
  os::remove_all_at_exit(prefix_);
  const auto is_users = [&](const std::string& name) {
    return context.environment.is_set(name) || sets_variable(command, name);
  };
  if (!is_users("LD_DEBUG") && !is_users("LD_DEBUG_OUTPUT")) {
    // Every other word that lists the libraries also writes as the program ends, when the log's
    // descriptor may have become another file's.
    variables_["LD_DEBUG"] = "scopes";
    variables_["LD_DEBUG_OUTPUT"] = prefix_ + "loader";
  }
  if (!is_users("CUDA_LOG_FILE")) variables_["CUDA_LOG_FILE"] = prefix_ + "driver";
  if (!is_users("NCCL_DEBUG") && !is_users("NCCL_DEBUG_FILE") && !nccl_conf_sets_log(context)) {
    variables_["NCCL_DEBUG"] = "WARN";
    variables_["NCCL_DEBUG_FILE"] = prefix_ + "nccl.%p";
  }
}

CommandLogs::UsersLog CommandLogs::users_log(const std::string& variable) const {
  const std::string file = context_.variable(variable);
  return {file, context_.files.info(file).value_or({}).size};
}

Strings CommandLogs::own_files() const {
  if (prefix_.empty()) return {};
  return context_.files.matching(path::parent(prefix_), path::name(prefix_) + "*");
}

void CommandLogs::collect(const std::string& file, Seen& seen) const {
  const os::Files& files = context_.files;
  // Anyone can make a file in this folder, and a log names the Python that the doctor will start.
  if (files.link_target(file) || files.info(file).value_or({}).owner != os::user_id()) return;
  const std::string text = files.text(file, 4 * largest_log_bytes);
  const std::string_view kind = std::string_view(file).substr(prefix_.size());
  if (kind.starts_with("driver")) add_driver_lines(seen.driver_log, text);
  if (kind.starts_with("nccl")) add_nccl_lines(seen.nccl_log, text);
  // The program has asked for this log by itself, and its user expects to see it.
  if (kind.starts_with("nccl") && contains(text, "NCCL INFO")) os::write_errors(text);
  if (!kind.starts_with("loader")) return;
  for (SeenProcess& process : processes_in_loader_log(text)) {
    seen.loader_logged = true;
    seen.add(std::move(process));
  }
}

void CommandLogs::collect_finished(const std::set<std::string>& live_processes, Seen& seen) const {
  for (const std::string& file : own_files()) {
    const std::string pid(after(path::name(file), "."));
    const bool is_large = context_.files.info(file).value_or({}).size > largest_log_bytes;
    if (!is_large && (pid.empty() || live_processes.contains(pid))) continue;
    collect(file, seen);
    if (is_large) {
      os::empty_file(file);
    } else {
      os::remove_file(file);
    }
  }
}

void CommandLogs::collect_all(Seen& seen) const {
  for (const std::string& file : own_files()) collect(file, seen);
  const auto added_to = [&](const UsersLog& log) {
    return end_of(context_.files, log.path, log.first_size);
  };
  add_driver_lines(seen.driver_log, added_to(users_driver_log_));
  add_nccl_lines(seen.nccl_log, added_to(users_nccl_log_));
}

void CommandLogs::remove_all() const {
  for (const std::string& file : own_files()) os::remove_file(file);
}

}  // namespace doctor::probes
