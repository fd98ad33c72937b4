#include "describe_interpreter_py.hpp"
#include "probes/children.hpp"
#include "probes/linker.hpp"
#include "probes/probes.hpp"
#include "probes/python/interpreter_choice.hpp"
#include "probes/python/project.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// Only micromamba or mamba may be installed.
std::optional<Keyword> conda_program(const Context& context, const Strings& on_path) {
  const auto is_there = [&](const char* name) {
    return !context.files.find_program(name, on_path).empty();
  };
  if (context.environment.is_set("CONDA_EXE") || is_there("conda")) return std::nullopt;
  for (const char* name : {"mamba", "micromamba"}) {
    if (is_there(name) || path::name(context.variable("MAMBA_EXE")) == name) return name;
  }
  return std::nullopt;
}

void read_installers(const Context& context, const Strings& on_path, Interpreter& python) {
  const os::Files& files = context.files;
  const auto is_in_a_module_folder = [&](const char* name) {
    return std::ranges::any_of(python.module_folders, [&](const std::string& folder) {
      return files.exists(path::join(folder, name));
    });
  };
  const auto settings = files.read(python.prefix + "/pyvenv.cfg", 65536);
  python.conda = files.is_folder(python.prefix + "/conda-meta");
  python.made_by_uv = !value_of_key(settings.value_or(""), "uv", '=').empty();
  python.lacks_pip = !is_in_a_module_folder("pip");
  python.externally_managed = !settings && is_in_a_module_folder("EXTERNALLY-MANAGED");
  if (python.conda) python.conda_program = conda_program(context, on_path);
  python.project = project_of(context, python);
}

}  // namespace

Observed<Interpreter> interpreter(const Context& context, const Request& request,
                                  const SearchPaths& paths) {
  const Strings on_path = child_environment(context, paths).entries("PATH");
  Interpreter python = choose_interpreter(context, request.python, on_path);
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
  for (const auto line : lines_of(answer.output)) {
    if (line.starts_with("folder=")) add_once(python.module_folders, std::string(after(line, "=")));
  }
  read_installers(context, on_path, python);
  return python;
}

}  // namespace doctor::probes
