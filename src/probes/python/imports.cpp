#include <future>

#include "import_package_py.hpp"
#include "knowledge/frameworks.hpp"
#include "os/streams.hpp"
#include "probes/children.hpp"
#include "probes/gpu_workers.hpp"
#include "probes/probes.hpp"
#include "probes/python/packages.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

os::Environment import_environment(const Context& context, const SearchPaths& paths,
                                   const TempFolder& temp) {
  os::Environment environment = compiler_environment(context, paths, temp);
  environment.set("XDG_CACHE_HOME", temp.scratch);
  environment.set("PYTHONDONTWRITEBYTECODE", "1");
  // One package may import another, so each gets the settings of all.
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    for (const std::string& name : file.exercise.cache_variables) {
      environment.set(name, temp.scratch);
    }
    for (const auto& [name, value] : file.exercise.variables) environment.set(name, value);
  }
  return environment;
}

ImportRun import_one(const os::Command& command, const Keyword& framework,
                     const Deadline& deadline) {
  WorkerClient client(command, deadline);
  ImportRun run = client.await<ImportRun>().value_or(ImportRun{});
  client.finish();
  run.framework = framework;
  run.loss = client.loss();
  // The real reason is often only in a warning that came before the exception.
  if (!run.error.empty() || run.loss) {
    run.error = shortened(trim(client.errors()), 4000) + "\n" + shortened(run.error, 8000);
  }
  std::erase_if(run.libraries, [](const std::string& file) {
    return !knowledge::is_cuda_library(path::name(file));
  });
  return run;
}

}  // namespace

std::string exercise_script(const knowledge::PackageFile& file) {
  return formatted("{}\n\n{}\n\nmain(run)\n", import_package_py, file.exercise.code);
}

Observed<PythonImports> python_imports(const Context& context, const Request& request,
                                       const Interpreter& python, const PythonPackages& packages,
                                       const SearchPaths& paths, const TempFolder& temp,
                                       const Observed<DriverApi>& driver,
                                       const Observed<PtxRuns>& runs) {
  if (!request.import_packages) return Missing{Reason::not_applicable, "--import was not given"};
  if (temp.scratch.empty()) return Missing{Reason::blocked, "needs a temporary folder"};
  const bool gpu_works = runs && !runs->runs.empty() && runs->runs.front().right();
  const bool one_at_a_time = gpu_works && driver->devices.front().compute_mode != 0;
  const auto import_when_free = [&](const os::Command& command, const Keyword& framework) {
    if (!one_at_a_time) return import_one(command, framework, context.deadline);
    ImportRun run;
    context.workers->with_gpu_free(0,
                                   [&] { run = import_one(command, framework, context.deadline); });
    return run;
  };

  std::vector<std::future<ImportRun>> started;
  for (const GpuPackage& package : packages.gpu_packages) {
    const knowledge::PackageFile& file = knowledge::package_file(package.framework);
    const std::string script = formatted("{}/exercise_{}.py", temp.scratch, file.id);
    os::replace_file(script, exercise_script(file), os::Durability::none);
    const std::string mode = gpu_works && package.gpu_build ? "run" : "import";
    const os::Command command{{python.path, script, file.id, file.exercise.module, mode},
                              import_environment(context, paths, temp)};
    started.push_back(std::async(std::launch::async | std::launch::deferred, import_when_free,
                                 command, package.framework));
  }
  PythonImports imports;
  for (auto& result : started) imports.runs.push_back(result.get());
  return imports;
}

}  // namespace doctor::probes
