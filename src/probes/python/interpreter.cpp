#include "describe_interpreter_py.hpp"
#include "os/system.hpp"
#include "probes/children.hpp"
#include "probes/linker.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

std::string active_interpreter(const Context& context, const Request& request,
                               const SearchPaths& paths) {
  const Strings on_path = child_environment(context, paths).entries("PATH");
  if (!request.python.empty()) return context.files.find_program(request.python, on_path);
  Strings folders = on_path;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string prefix = context.environment.value(variable);
    if (prefix.empty()) continue;
    if (os::on_windows) {
      append(folders, {path::join(prefix, "Scripts"), prefix});
    } else {
      folders.push_back(prefix + "/bin");
    }
  }
  Strings names{"python3", "python"};
  if (os::on_windows) names = {"python.exe"};
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      std::string program = path::join(folder, name);
      if (!folder.empty() && context.files.is_program(program)) return program;
    }
  }
  // python.org's installer puts only its launcher on PATH.
  if (os::on_windows) return context.files.find_program("py", on_path);
  return {};
}

}  // namespace

Observed<Interpreter> interpreter(const Context& context, const Request& request,
                                  const SearchPaths& paths) {
  Interpreter python{.path = active_interpreter(context, request, paths)};
  if (python.path.empty()) return Missing{Reason::absent, "there is no Python on PATH"};
  const os::Files& files = context.files;
  const auto answer =
      os::run({{python.path, "-B", "-S", "-c", std::string(describe_interpreter_py)},
               child_environment(context, paths)},
              context.deadline);
  const auto value = [&](const char* key) { return value_of_key(answer.output, key, '='); };
  python.version = Version::parse(value("version")).value_or(Version{});
  python.query = {python.path, answer.exit.succeeded() && python.version.major != 0,
                  answer.exit.timed_out, answer.exit.str(), shortened(trim(answer.errors), 1000)};
  // What a program that is no Python printed is no answer.
  const std::string base = python.query.succeeded ? value("base") : "";
  python.executable = files.real_path(or_else(base, python.path));
  python.kind = kind_of_file(files, python.executable);
  if (!python.query.succeeded) return python;
  if (!value("executable").empty()) python.path = value("executable");
  python.prefix = value("prefix");
  python.extension_suffix = value("suffix");
  python.has_headers = !files.info(value("include") + "/Python.h").is(Reason::absent);
  python.conda = files.is_folder(python.prefix + "/conda-meta");
  python.made_by_uv = !value_of_key(files.text(python.prefix + "/pyvenv.cfg"), "uv", '=').empty();
  for (const auto line : lines_of(answer.output)) {
    if (line.starts_with("folder=")) add_once(python.module_folders, std::string(after(line, "=")));
  }
  return python;
}

}  // namespace doctor::probes
