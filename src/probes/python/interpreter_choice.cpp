#include "probes/python/interpreter_choice.hpp"

#include "os/system.hpp"
#include "probes/python/project.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

std::string python_in(const os::Files& files, const Strings& folders) {
  Strings names{"python3", "python"};
  if (os::on_windows) names = {"python.exe"};
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      std::string program = path::join(folder, name);
      if (!folder.empty() && files.is_program(program)) return program;
    }
  }
  return {};
}

std::string python_of_prefix(const os::Files& files, const std::string& prefix) {
  if (prefix.empty()) return {};
  return python_in(files, {path::join(prefix, os::on_windows ? "Scripts" : "bin"), prefix});
}

std::string python_of_project(const os::Files& files, const std::string& folder) {
  Strings prefixes;
  for (const char* name : {".venv", ".pixi/envs/default", "venv"}) {
    prefixes.push_back(path::join(folder, name));
  }
  const Strings of_pixi = files.matching(folder, ".pixi/envs/*");
  if (of_pixi.size() == 1) append(prefixes, of_pixi);
  for (const std::string& prefix : prefixes) {
    if (std::string python = python_of_prefix(files, prefix); !python.empty()) return python;
  }
  return {};
}

// conda starts many a shell in its base environment, which the user did not choose.
std::string activated_prefix(const Context& context) {
  const bool is_base = context.variable("CONDA_DEFAULT_ENV") == "base";
  return or_else(context.variable("VIRTUAL_ENV"), is_base ? "" : context.variable("CONDA_PREFIX"));
}

std::string parent_process(const os::Files& files, const std::string& process) {
  return "/proc/" + value_of_key(files.text(process + "/status"), "PPid", ':');
}

// A notebook runs `!cuda-doctor` through a shell, with a PATH that need not lead to its kernel.
std::string notebook_kernel(const Context& context, const Strings& on_path) {
  const os::Files& files = context.files;
  constexpr int most_steps_up = 5;  // The first leads to the doctor's own front.
  std::string process = "/proc/self";
  for (int step = 0; step < most_steps_up && !os::on_windows; ++step) {
    process = parent_process(files, process);
    const Strings words = split(files.text(process + "/cmdline"), '\0');
    const auto starts_kernel = [](const std::string& word) {
      return is_one_of(path::name(word),
                       {"ipykernel_launcher", "ipykernel", "ipykernel_launcher.py",
                        "colab_kernel_launcher", "spyder_kernels.console"});
    };
    if (words.empty() || !path::name(words.front()).starts_with("python")) continue;
    if (std::ranges::none_of(words, starts_kernel)) continue;
    // The cell itself may have activated another environment.
    const std::string active = activated_prefix(context);
    const std::string its_own = files.text(process + "/environ");
    if (!active.empty() && !contains(its_own, "=" + active + '\0')) return {};
    if (!contains(words.front(), '/')) return files.find_program(words.front(), on_path);
    const std::string program = path::join(files.real_path(process + "/cwd"), words.front());
    return files.is_program(program) ? program : "";
  }
  return {};
}

// The doctor starts the interpreter, and the current folder may be anyone's.
bool belongs_to_user(const os::Files& files, const std::string& python, const std::string& top) {
  if (os::on_windows) return true;
  for (std::string step = path::parent(python); step != top && step != "/";
       step = path::parent(step)) {
    const auto info = files.info(step);
    if (!info || (info->owner != os::user_id() && info->owner != 0)) return false;
  }
  return true;
}

}  // namespace

std::string named_interpreter(const os::Files& files, const std::string& name,
                              const Strings& on_path) {
  const std::string folder = files.real_path(name);
  std::string python;
  // A folder named env is meant, and not the program of that name.
  if (files.is_folder(name)) {
    python = or_else(python_of_prefix(files, folder), python_of_project(files, folder));
  }
  return or_else(python, files.find_program(name, on_path));
}

Interpreter choose_interpreter(const Context& context, const std::string& option,
                               const Strings& on_path) {
  const os::Files& files = context.files;
  const auto chosen = [](const std::string& path, ChosenBy reason) {
    return Interpreter{.path = path, .chosen_by = reason};
  };
  if (!option.empty()) return chosen(named_interpreter(files, option, on_path), ChosenBy::option);
  const std::string caller = context.variable("CUDA_DOCTOR_PYTHON");
  if (!caller.empty()) {
    return chosen(or_else(named_interpreter(files, caller, on_path), caller), ChosenBy::caller);
  }
  const std::string kernel = notebook_kernel(context, on_path);
  if (!kernel.empty()) return chosen(kernel, ChosenBy::notebook);

  Interpreter usual = chosen(python_in(files, on_path), ChosenBy::path);
  const bool is_in_venv = files.exists(path::parent(path::parent(usual.path)) + "/pyvenv.cfg");
  const std::string active = activated_prefix(context);
  if (!usual.path.empty() && path::is_inside(usual.path, active)) {
    return chosen(usual.path, ChosenBy::activation);
  }
  if (!usual.path.empty() && (is_in_venv || !active.empty())) return usual;
  if (active.empty()) {
    const std::string folder = current_project_folder(context);
    const std::string own = python_of_project(files, folder);
    if (!own.empty() && belongs_to_user(files, own, folder)) return chosen(own, ChosenBy::project);
    if (!own.empty()) usual.passed_over = own;
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string python = python_of_prefix(files, context.variable(variable));
    if (usual.path.empty() && !python.empty()) return chosen(python, ChosenBy::activation);
  }
  // python.org's installer puts only its launcher on PATH.
  if (usual.path.empty() && os::on_windows) usual.path = files.find_program("py", on_path);
  return usual;
}

}  // namespace doctor::probes
