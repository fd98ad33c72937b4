#include "probes/command/watched_command.hpp"

#include "knowledge/credentials.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/packages.hpp"
#include "probes/command/watcher.hpp"
#include "probes/driver/driver_library.hpp"
#include "probes/linker.hpp"
#include "probes/probes.hpp"
#include "util/json.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// The loader does not say why it took a file, so each of its reasons is tried in its own order.
LoadedLibrary trace_library(const Context& context, const Loader& loader,
                            const std::string& library,
                            const std::map<std::string, OwnSearchPath>& own_paths) {
  const os::Files& files = context.files;
  LoadedLibrary loaded{{library, files.real_path(library), LibraryOrigin::system}};
  LibraryFile& file = loaded.file;
  file.version = after(path::name(file.real_path), ".so.");
  if (path::name(library).starts_with("libcuda.so")) classify_driver_file(files, file);
  const auto is_named_in = [&](Strings OwnSearchPath::*list, LibraryOrigin origin) {
    for (const auto& [owner, own] : own_paths) {
      if (owner == library || loader.place_of(own.*list, library) == 0) continue;
      loaded.named_by = owner;
      file.origin = origin;
      return true;
    }
    return false;
  };
  if (contains(context.variable("LD_PRELOAD"), library)) {
    file.origin = LibraryOrigin::preload;
  } else if (!is_named_in(&OwnSearchPath::rpath, LibraryOrigin::rpath)) {
    const Strings entries = context.environment.entries("LD_LIBRARY_PATH");
    file.entry = loader.place_of(entries, library);
    if (file.entry == 0) {
      is_named_in(&OwnSearchPath::runpath, LibraryOrigin::runpath);
      return loaded;
    }
    file.origin = LibraryOrigin::library_path;
    const std::string& entry = entries.at(static_cast<std::size_t>(file.entry) - 1);
    if (!path::same(entry, path::parent(library))) file.listed_as = entry;
  }
  return loaded;
}

LoadedTogether cuda_libraries_of(const Context& context, const SeenProcess& process) {
  Strings wanted = process.libraries;
  std::erase_if(wanted, [](const std::string& library) {
    return !contains_any(library, {"/libcu", "/libn"}) ||
           !knowledge::is_cuda_library(path::name(library));
  });
  if (wanted.empty()) return {};
  std::map<std::string, OwnSearchPath> own_paths;
  Strings owners = process.libraries;
  owners.push_back(context.files.real_path(
      context.files.find_program(process.program, context.environment.entries("PATH"))));
  for (const std::string& owner : owners) own_paths[owner] = own_search_path(context.files, owner);
  // The command has no deadline, and the diagnosis's has not begun.
  const Loader loader({context.files, context.environment, Deadline(Milliseconds(2000))},
                      platform(context).value_or({}));
  LoadedTogether together;
  for (const std::string& library : wanted) {
    together.libraries.push_back(trace_library(context, loader, library, own_paths));
  }
  return together;
}

bool is_python(const std::string& program) {
  return lowercase(path::name(program)).starts_with("python");
}

// A launcher such as `uv run` changes PATH, so a bare name is only the last resort.
std::string interpreter_of(const Context& context, const std::string& program,
                           const std::string& package_file) {
  std::string own = std::string(before(package_file, "/lib/python")) + "/bin/python3";
  const bool is_named = is_python(program) && contains(program, '/');
  if (!is_named && !package_file.empty() && context.files.is_program(own)) return own;
  if (!is_python(program)) return {};
  return context.files.find_program(program, context.environment.entries("PATH"));
}

void find_loaded_packages(const Context& context, const SeenProcess& process,
                          WatchedCommand& command) {
  // Reading the packages' files would take longer than many a command does.
  if (!is_python(process.program) && !contains(join(process.libraries, ""), "python")) return;
  for (const std::string& library : process.libraries) {
    for (const knowledge::PackageFile& file : knowledge::package_files()) {
      const auto is_library = [&](const std::string& pattern) {
        const auto at = library.rfind("/" + std::string(before(pattern, "*")));
        return at != library.npos && knowledge::fits_pattern(library.substr(at + 1), pattern);
      };
      if (std::ranges::none_of(file.loaded_files, is_library)) continue;
      add_once(command.packages, file.id);
      if (command.python.empty()) {
        command.python = interpreter_of(context, process.program, library);
      }
    }
  }
}

// For a package that fails before it has loaded a library, and where no library can be seen.
void find_packages_in_traceback(const Context& context, const std::string& program,
                                WatchedCommand& command) {
  const std::string output = replace_all(command.output, "\\", "/");
  if (!contains(output, "File \"")) return;
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    const std::string folder = formatted("-packages/{}/", replace_all(file.module, ".", "/"));
    const std::string frame = line_with(output, {folder, formatted("-packages/{}/", file.id)});
    if (frame.empty()) continue;
    add_once(command.packages, file.id);
    if (command.python.empty()) {
      command.python = interpreter_of(context, program, std::string(after(frame, "\"")));
    }
  }
}

// The signs of a context are known only for the driver that has /dev/nvidiactl. WSL's has not.
GpuUse gpu_use_of(const Context& context, const Seen& seen, const WatchedCommand& command) {
  if (seen.made_context) return GpuUse::yes;
  const auto has_real_driver = [](const LoadedTogether& process) {
    return std::ranges::any_of(process.libraries, [](const LoadedLibrary& library) {
      return path::name(library.file.path).starts_with("libcuda.so") && !library.file.stub;
    });
  };
  const bool would_show = context.files.exists("/dev/nvidiactl") ||
                          contains(seen.driver_log, "from cuInit") ||
                          std::ranges::none_of(command.processes, has_real_driver);
  return seen.saw_every_process && would_show ? GpuUse::no : GpuUse::unknown;
}

}  // namespace

WatchedCommand watch_command(const Context& context, const Strings& arguments, Shell shell) {
  CommandWatcher watcher(context, arguments);
  const os::ForegroundEnd end = os::run_in_foreground(arguments, watcher);
  const Seen seen = end.watched.empty() ? Seen{} : decode<Seen>(end.watched);
  const std::string& first = arguments.front();
  WatchedCommand command{.line = contains(first, '=') ? formatted("{}=...", before(first, "="))
                                                      : shell_word(shell, first),
                         .exit_code = end.exit_code(),
                         .ending = end.exit.str(),
                         .crashed = end.exit.crashed(),
                         .start_error = end.start_error,
                         .interrupted = end.interrupted,
                         .output = end.output,
                         .line_is_open = end.line_is_open,
                         .libraries_known = seen.loader_logged,
                         .driver_log = seen.driver_log,
                         .nccl_log = seen.nccl_log,
                         .started_driver = seen.started_driver};
  const bool did_well = !command.failed() && seen.made_context;
  std::set<std::string> libraries;
  for (SeenProcess process : seen.processes) {
    for (std::string& library : process.libraries) {
      if (!path::is_absolute(library)) {
        library = path::join(context.files.real_path(path::parent(library)), path::name(library));
      }
      if (libraries.insert(library).second) command.libraries.push_back(library);
    }
    command.ran_nvcc |= path::name(process.program) == "nvcc";
    if (did_well) continue;
    find_loaded_packages(context, process, command);
    LoadedTogether together = cuda_libraries_of(context, process);
    if (!together.libraries.empty()) command.processes.push_back(std::move(together));
  }
  command.used_gpu = gpu_use_of(context, seen, command);
  if (command.failed()) {
    command.output = knowledge::without_credentials(
        command.output, knowledge::credentials_given(context.environment.variables, arguments));
    find_packages_in_traceback(context, arguments.front(), command);
    // Its package may be one that has no data file.
    const std::string frame = line_with(command.output, {"/site-packages/"});
    if (command.python.empty()) {
      command.python = interpreter_of(context, arguments.front(), std::string(after(frame, "\"")));
    }
  } else {
    command.output.clear();
  }
  return command;
}

}  // namespace doctor::probes
