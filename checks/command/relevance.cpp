#include "checks/command/relevance.hpp"

#include "checks/facts.hpp"
#include "knowledge/packages.hpp"
#include "util/error_line.hpp"

namespace doctor::checks {
namespace {

bool loaded_stub(const WatchedCommand& command) {
  return std::ranges::any_of(command.processes, [](const LoadedTogether& process) {
    return std::ranges::any_of(process.libraries,
                               [](const LoadedLibrary& library) { return library.file.stub; });
  });
}

// A package's first exercise has no signs: it bears on every program that uses the package.
bool may_show_failure(const knowledge::Exercise& exercise, const WatchedCommand& command,
                      const Symptoms& symptoms) {
  if (exercise.signs.empty() || (symptoms.is_vague && !symptoms.concerns_gpu)) return true;
  const std::string output = lowercase(command.output + command.nccl_log);
  return std::ranges::any_of(exercise.signs,
                             [&](const std::string& sign) { return contains(output, sign); });
}

Keywords exercises_for(const WatchedCommand& command, const Symptoms& symptoms) {
  Keywords wanted;
  for (const Keyword& package : command.packages) {
    for (const knowledge::Exercise& exercise : knowledge::package_file(package).exercise) {
      if (may_show_failure(exercise, command, symptoms)) {
        wanted.push_back(experiment_id(package, exercise.name));
      }
    }
  }
  return wanted;
}

// Every CPU job of a framework's comes this way, so it must be quick.
Request examination_after_success(const WatchedCommand& command, Request request) {
  const bool tried_gpu = std::ranges::any_of(command.packages, [](const Keyword& id) {
    return knowledge::package_file(id).takes_gpu_by_itself;
  });
  request.import_packages = !request.quick && (request.import_packages || tried_gpu);
  if (!request.only.empty()) return request;
  request.only = {"gpu.present", "driver.library", "driver.init", "kernel.run-ptx"};
  if (!command.packages.empty()) {
    append(request.only, {"python.packages", "python.libraries", "python.gpu-support"});
  }
  if (request.import_packages) request.only.emplace_back("python.import");
  return request;
}

bool exercise_fits(const ImportRun& run, const WatchedCommand& command, const Symptoms& symptoms,
                   bool may_be_gpu) {
  if (!has(command.packages, run.framework)) return false;
  if (!symptoms.gist.empty() && error_gist(run.error) == symptoms.gist) return true;
  const knowledge::Exercise* exercise =
      knowledge::package_file(run.framework).exercise_named(run.exercise);
  if (exercise == nullptr || exercise->signs.empty()) return may_be_gpu || symptoms.is_vague;
  return may_show_failure(*exercise, command, symptoms);
}

// The GPU packages among the finding's subjects.
std::vector<GpuPackage> packages_of(const Finding& finding, const Facts& facts) {
  std::vector<GpuPackage> packages = facts.get<PythonPackages>().value_or({}).gpu_packages;
  std::erase_if(packages, [&](const GpuPackage& package) {
    return !has(finding.subjects, Subject{SubjectKind::package, package.distribution.name});
  });
  return packages;
}

bool is_about_loaded_package(const Finding& finding, const Facts& facts) {
  const WatchedCommand& command = *facts.find<WatchedCommand>();
  const std::string seen = replace_all(command.output + join(command.libraries, " "), "\\", "/");
  return std::ranges::any_of(packages_of(finding, facts), [&](const GpuPackage& package) {
    if (!package.framework.empty()) return has(command.packages, package.framework);
    return !package.module.empty() &&
           contains(seen, formatted("/{}/", replace_all(package.module, ".", "/")));
  });
}

bool stops_kernels(const Finding& finding) {
  return finding.severity != Severity::note &&
         std::ranges::any_of(finding.checks, [](const Keyword& check) {
           return check == "driver.init" || check == "kernel.run-ptx";
         });
}

bool stops_builds(const Finding& finding) {
  return has(finding.experiments, "kernel.compile-nvcc") ||
         has(finding.experiments, "compiler.cmake");
}

}  // namespace

bool is_about_other_package(const Finding& finding, const Facts& facts) {
  return !facts.find<WatchedCommand>()->packages.empty() && !packages_of(finding, facts).empty() &&
         !is_about_loaded_package(finding, facts);
}

bool stayed_on_cpu(const WatchedCommand& command) {
  const bool has_framework = std::ranges::any_of(command.packages, [](const Keyword& id) {
    const knowledge::PackageFile& file = knowledge::package_file(id);
    return !file.serves_others && !file.cpu_is_usual;
  });
  return !command.failed() && command.used_gpu != GpuUse::yes &&
         (has_framework || loaded_stub(command) || init_error_of(command));
}

std::optional<Request> examination_for(const WatchedCommand& command, const Symptoms& symptoms,
                                       Request asked) {
  if (command.interrupted || !command.start_error.empty()) return std::nullopt;
  if (asked.python.empty()) asked.python = command.python;
  if (!asked.import_packages) asked.exercises = exercises_for(command, symptoms);
  if (stayed_on_cpu(command)) return examination_after_success(command, asked);
  if (!command.failed() || symptoms.is_own_bug) return std::nullopt;
  if (!symptoms.concerns_gpu && !symptoms.builds && !loaded_gpu_code(command)) return std::nullopt;
  if (asked.only.empty() && !contains(lowercase(command.output), "cmake")) {
    asked.skip.emplace_back(check_with_id(CheckId::compiler_cmake).id);
  }
  asked.import_packages |= !command.packages.empty() && !asked.quick;
  return asked;
}

bool bears_on_command(const Finding& finding, const Facts& facts, const Symptoms& symptoms) {
  const WatchedCommand& command = *facts.find<WatchedCommand>();
  const bool missed_gpu = command.used_gpu != GpuUse::yes && loaded_gpu_code(command);
  const bool may_be_gpu =
      !command.failed() || symptoms.concerns_gpu || (symptoms.is_vague && missed_gpu);
  const bool needs_gpu =
      !command.failed() || symptoms.needs_gpu || (symptoms.is_vague && missed_gpu);
  if (stops_kernels(finding)) return needs_gpu;
  if (symptoms.builds && stops_builds(finding)) return true;
  const PythonImports imports = facts.get<PythonImports>().value_or({});
  bool only_of_exercises = !finding.experiments.empty();
  for (const Keyword& experiment : finding.experiments) {
    const ImportRun* run = imports.run_of(experiment);
    if (run != nullptr && exercise_fits(*run, command, symptoms, may_be_gpu)) return true;
    if (run == nullptr && experiment.starts_with("kernel.run") && !finding.culprits.empty()) {
      return needs_gpu;
    }
    only_of_exercises = only_of_exercises && run != nullptr;
  }
  if (only_of_exercises || !may_be_gpu) return false;
  const bool stops_package =
      finding.severity == Severity::error || finding.is(Cause::framework_cpu_build);
  return stops_package && is_about_loaded_package(finding, facts);
}

}  // namespace doctor::checks
