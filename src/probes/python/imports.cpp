#include <future>

#include "import_package_py.hpp"
#include "knowledge/frameworks.hpp"
#include "os/streams.hpp"
#include "probes/children.hpp"
#include "probes/gpu_workers.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

os::Environment import_environment(const Context& context, const SearchPaths& paths,
                                   const TempFolder& temp) {
  os::Environment environment = compiler_environment(context, paths, temp);
  for (const char* cache : {"XDG_CACHE_HOME", "TRITON_CACHE_DIR", "TRITON_HOME", "CUPY_CACHE_DIR",
                            "NUMBA_CACHE_DIR", "PYCUDA_CACHE_DIR", "KERAS_HOME"}) {
    environment.set(cache, temp.scratch);
  }
  environment.set("PYTHONDONTWRITEBYTECODE", "1");
  // JAX and TensorFlow would otherwise take nearly all of the GPU's memory.
  environment.set("XLA_PYTHON_CLIENT_PREALLOCATE", "false");
  environment.set("TF_FORCE_GPU_ALLOW_GROWTH", "true");
  return environment;
}

ImportRun import_one(const os::Command& command, Framework framework, const Deadline& deadline) {
  WorkerClient client(command, deadline);
  ImportRun run = client.await<ImportRun>().value_or(ImportRun{});
  client.finish();
  run.framework = framework;
  run.loss = client.loss();
  // The real reason is often only in a warning that came before the exception.
  if (!run.error.empty() || run.loss)
    run.error = shortened(trim(client.errors()), 4000) + "\n" + shortened(run.error, 8000);
  std::erase_if(run.libraries, [](const std::string& file) {
    return !knowledge::is_cuda_library(path::name(file));
  });
  return run;
}

}  // namespace

Observed<PythonImports> python_imports(const Context& context, const Request& request,
                                       const Interpreter& python, const PythonPackages& packages,
                                       const SearchPaths& paths, const TempFolder& temp,
                                       const Observed<DriverApi>& driver,
                                       const Observed<PtxRuns>& runs) {
  if (!request.import_packages) return Missing{Reason::not_applicable, "--import was not given"};
  if (temp.scratch.empty()) return Missing{Reason::blocked, "needs a temporary folder"};
  const std::string script = temp.scratch + "/import_package.py";
  os::replace_file(script, import_package_py, os::Durability::none);
  const bool gpu_works = runs && !runs->runs.empty() && runs->runs.front().right();
  const bool one_at_a_time = gpu_works && driver->devices.front().compute_mode != 0;

  std::vector<std::future<ImportRun>> started;
  for (const GpuPackage& package : packages.gpu_packages) {
    const os::Command command{{python.path, script, name_of(package.framework),
                               gpu_works && package.gpu_build ? "run" : "import"},
                              import_environment(context, paths, temp)};
    started.push_back(std::async(
        std::launch::async | std::launch::deferred, [&, command, framework = package.framework] {
          if (!one_at_a_time) return import_one(command, framework, context.deadline);
          ImportRun run;
          context.workers->with_gpu_free(
              0, [&] { run = import_one(command, framework, context.deadline); });
          return run;
        }));
  }
  PythonImports imports;
  for (auto& result : started) imports.runs.push_back(result.get());
  return imports;
}

}  // namespace doctor::probes
