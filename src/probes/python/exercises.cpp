#include "probes/python/exercises.hpp"

#include <thread>

#include "import_package_py.hpp"
#include "knowledge/credentials.hpp"
#include "knowledge/frameworks.hpp"
#include "os/streams.hpp"
#include "probes/caches.hpp"
#include "probes/children.hpp"
#include "probes/gpu_workers.hpp"
#include "probes/parallel.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

void keep_to_folder(const os::Files& files, const std::string& folder,
                    os::Environment& environment) {
  environment.set("PYTHONDONTWRITEBYTECODE", "1");
  environment.set("XDG_CACHE_HOME", folder);
  const std::string temp = environment.value("TMPDIR");
  if (temp.empty() || (files.is_folder(temp) && can_hold_files(files, temp))) {
    set_temp_folder(environment, folder);
  }
  for (const knowledge::PackageFile& file : knowledge::package_files()) {
    for (const auto& [name, value] : file.settings.forced) {
      environment.set(name, replace_all(value, "{scratch}", folder));
    }
    for (const auto& [name, value] : file.settings.defaults) {
      if (!environment.is_set(name)) environment.set(name, value);
    }
    for (const std::string& name : file.settings.unset) environment.set(name, std::nullopt);
  }
}

bool lacked_memory(const ImportRun& run) {
  const bool was_killed = run.loss && run.loss->detail.starts_with("signal 9 ");
  return was_killed ||
         contains_any(lowercase(run.error), {"out of memory", "out_of_memory", "alloc_failed"});
}

std::vector<ExerciseJob> jobs_for(const Request& request, const Interpreter& python,
                                  const PythonPackages& packages, const TempFolder& temp,
                                  bool gpu_works) {
  std::vector<ExerciseJob> jobs;
  for (const GpuPackage& package : packages.gpu_packages) {
    const bool import_only = !gpu_works || !package.gpu_build;
    const auto& exercises = knowledge::package_file(package.framework).exercise;
    if (exercises.empty() && !package.module.empty() && !request.exercises) {
      jobs.push_back({python.path, package.id(), "import", true, temp.scratch, package.module});
    }
    for (const knowledge::Exercise& exercise : exercises) {
      if (request.exercises &&
          !has(*request.exercises, experiment_id(package.framework, exercise.name))) {
        continue;
      }
      jobs.push_back({python.path, package.framework, exercise.name, import_only, temp.scratch,
                      package.module});
      if (import_only) break;
    }
  }
  return jobs;
}

}  // namespace

std::string exercise_script(const knowledge::Exercise& exercise) {
  return formatted("{}\n\n{}\n\nmain(run)\n", import_package_py, exercise.code);
}

std::size_t runs_at_once(const Observed<DriverApi>& driver) {
  // A framework takes about this much, on the host and on the GPU, before it has done anything.
  constexpr std::uint64_t bytes_per_run = 3ULL << 29;
  std::size_t most = std::max(2U, std::thread::hardware_concurrency());
  const std::string memory = os::real_files().text("/proc/meminfo");
  if (const auto free_kb = leading_number(value_of_key(memory, "MemAvailable", ':'))) {
    most = std::clamp<std::size_t>(static_cast<std::uint64_t>(*free_kb) * 1024 / bytes_per_run, 1,
                                   most);
  }
  if (!driver || driver->devices.empty()) return most;
  const auto is_exclusive = [](const Device& device) { return device.compute_mode != 0; };
  if (std::ranges::any_of(driver->devices, is_exclusive)) return 1;
  const std::size_t room = driver->devices.front().memory_bytes / bytes_per_run;
  return std::clamp<std::size_t>(room, 1, most);
}

ImportRun run_exercise(const Context& context, const ExerciseJob& job) {
  const knowledge::PackageFile& file = knowledge::package_file(job.framework);
  os::Environment environment = child_environment(context, search_paths(context).value_or({}));
  const FreshCaches caches(context.files, job.scratch, environment);
  if (caches.folder().empty()) return {.framework = job.framework, .exercise = job.exercise};
  keep_to_folder(context.files, caches.folder(), environment);
  const std::string script = path::join(caches.folder(), "exercise.py");
  const knowledge::Exercise* exercise = file.exercise_named(job.exercise);
  const knowledge::Exercise none{.code = "run = print"};
  os::replace_file(script, exercise_script(exercise != nullptr ? *exercise : none),
                   os::Durability::none);

  const Strings arguments{job.python, script, job.module, job.import_only ? "import" : "run"};
  const auto start = Clock::now();
  WorkerClient client(
      os::Command{.arguments = arguments, .environment = environment, .keep_end = true},
      context.deadline);
  ImportRun run = client.await<ImportRun>().value_or(ImportRun{});
  client.finish();
  run.framework = job.framework;
  run.exercise = job.exercise;
  run.import_only = job.import_only;
  run.duration_ms = ms_since(start);
  run.loss = client.loss();
  if (run.loss && !run.loss->call.empty() && !run.loss->call.starts_with("import ")) {
    run.imported = true;
    run.step = run.loss->call;
  }
  // The real reason is often only in a warning that came before the exception.
  if (!run.error.empty() || run.loss) {
    const Strings secrets = knowledge::credentials_given(context.environment.variables);
    // Before the cut, which could part a secret from its name.
    const auto part_of = [&](std::string_view text, std::size_t limit) {
      return shortened(knowledge::without_credentials(text, secrets), limit);
    };
    run.error = part_of(trim(client.errors()), 4000) + "\n" + part_of(run.error, 8000);
    run.error = replace_all(run.error, path::join(caches.folder(), ""), "");
  }
  std::erase_if(run.libraries, [](const std::string& library) {
    return !knowledge::is_cuda_library(path::name(library));
  });
  return run;
}

Observed<PythonImports> python_imports(const Context& context, const Request& request,
                                       const Interpreter& python, const PythonPackages& packages,
                                       const TempFolder& temp, const Observed<DriverApi>& driver,
                                       const Observed<PtxRuns>& runs) {
  if (temp.scratch.empty()) return Missing{Reason::blocked, "needs a temporary folder"};
  const bool gpu_works = runs && !runs->runs.empty() && runs->runs.front().right();
  const bool is_exclusive = gpu_works && driver->devices.front().compute_mode != 0;
  const auto run_when_free = [&](const ExerciseJob& job) {
    if (!is_exclusive) return run_exercise(context, job);
    ImportRun run;
    context.workers->with_gpu_free(0, [&] { run = run_exercise(context, job); });
    return run;
  };
  const auto jobs = jobs_for(request, python, packages, temp, gpu_works);
  PythonImports imports{in_parallel(jobs, run_when_free, runs_at_once(driver))};
  // The others may have taken the memory that it needed.
  for (std::size_t i = 0; i < jobs.size() && jobs.size() > 1; ++i) {
    if (lacked_memory(imports.runs[i])) imports.runs[i] = run_when_free(jobs[i]);
  }
  return imports;
}

}  // namespace doctor::probes
