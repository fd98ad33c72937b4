#include "engine/experiments.hpp"

#include "checks/check.hpp"
#include "knowledge/credentials.hpp"
#include "knowledge/error_codes.hpp"
#include "model/facts/all.hpp"
#include "os/foreground.hpp"
#include "os/system.hpp"
#include "probes/caches.hpp"
#include "probes/command/family.hpp"
#include "probes/python/exercises.hpp"
#include "util/lists.hpp"

namespace doctor::engine {
namespace {

using checks::CheckId;
using Result = std::optional<RunOutcome>;

Result outcome_of(const CallFailure& call, const std::string& output = {}) {
  if (call.ending == Ending::timed_out) return std::nullopt;
  std::string what = formatted("{} failed: {}", or_else(call.call, "it"), call.detail);
  if (call.ending == Ending::error && call.code != 0 && call.call.starts_with("cu")) {
    what = formatted("{} failed with {}", call.call, knowledge::describe_cuda_error(call.code));
  }
  return failure(call.call, or_else(trim(output), what));
}

Result outcome_of(const ProgramResult& result) {
  if (result.timed_out) return std::nullopt;
  return result.succeeded ? RunOutcome{true} : failure(result.ending, result.output);
}

Result outcome_of(const DriverApi& driver) {
  if (driver.failure) return outcome_of(*driver.failure);
  if (!driver.loaded()) return failure("dlopen", driver.load_error);
  return driver.devices.empty() ? failure("cuDeviceGetCount", "no GPU was found")
                                : RunOutcome{true};
}

Result outcome_of(const KernelRuns& all) {
  for (const KernelRun& run : all.runs) {
    if (run.failure) return outcome_of(*run.failure);
    if (run.has_code && !run.right()) return failure("the kernel", "the results are wrong");
  }
  if (std::ranges::any_of(all.runs, &KernelRun::right)) return RunOutcome{true};
  return failure("the kernel", "there is no code for this GPU");
}

Result outcome_of(const NvrtcBuild& build) {
  return build.failure ? outcome_of(*build.failure, build.log) : RunOutcome{true};
}

Result outcome_of(const NvccBuild& build) { return outcome_of(build.result); }
Result outcome_of(const CmakeBuild& build) { return outcome_of(build.result); }

Result outcome_of(const ImportRun& run) {
  if (run.loss) return outcome_of(*run.loss, run.error);
  if (run.kernel_wrong) return failure(run.step, "the results are wrong");
  if (!run.error.empty()) return failure(run.step, run.error);
  return run.passed() ? RunOutcome{true} : failure("skipped", run.remark);
}

template <class Fact>
Result outcome_in(const Facts& facts) {
  const Observed<Fact> fact = facts.get<Fact>();
  if (fact) return outcome_of(*fact);
  if (fact.is(Reason::timed_out)) return std::nullopt;
  return failure("not run", fact.why().detail);
}

/// An experiment that passes where each of some facts does, in their order.
struct Stages {
  FactMask wanted;
  std::vector<Result (*)(const Facts&)> tests;

  Result outcome(const Facts& facts) const {
    for (const auto test : tests) {
      if (Result result = test(facts); !result || !result->passed) return result;
    }
    return RunOutcome{true};
  }
};

template <class... Each>
Stages stages() {
  FactMask wanted;
  (wanted.set(fact_id<Each>), ...);
  return {wanted, {outcome_in<Each>...}};
}

Stages stages_of(const Keyword& check) {
  const auto is = [&](CheckId id) { return checks::check_with_id(id).id == check; };
  if (is(CheckId::kernel_compile_nvrtc)) return stages<NvrtcBuild>();
  if (is(CheckId::kernel_compile_nvcc)) return stages<NvccBuild>();
  if (is(CheckId::compiler_cmake)) return stages<CmakeBuild>();
  if (is(CheckId::kernel_run_nvrtc)) return stages<DriverApi, NvrtcBuild, NvrtcRuns>();
  if (is(CheckId::kernel_run_nvcc)) return stages<DriverApi, NvccBuild, NvccRuns>();
  if (is(CheckId::kernel_run_ptx)) return stages<DriverApi, PtxRuns>();
  return stages<DriverApi>();
}

}  // namespace

std::optional<Experiment> own_experiment(const Keyword& id, const Facts& facts, Facts unchanging,
                                         const Prober& probe, const Deadline& deadline) {
  constexpr std::size_t widest = 8;
  Experiment experiment{.id = id,
                        .width = std::min(widest, probes::runs_at_once(facts.get<DriverApi>()))};
  const Interpreter python = facts.get<Interpreter>().value_or({});
  experiment.programs = {python.path, facts.get<Nvcc>().value_or({}).toolkit.nvcc};
  const PythonImports imports = facts.get<PythonImports>().value_or({});
  const ImportRun* failed = imports.run_of(id);
  Result first;
  if (failed != nullptr) {
    first = outcome_of(*failed);
    probes::ExerciseJob job{python.path, failed->framework, failed->exercise, failed->import_only,
                            facts.get<TempFolder>().value_or({}).scratch};
    for (const GpuPackage& package : facts.get<PythonPackages>().value_or({}).gpu_packages) {
      if (package.id() == failed->framework) job.module = package.module;
    }
    experiment.run = [job, deadline](const os::Environment& environment) {
      return outcome_of(probes::run_exercise({os::real_files(), environment, deadline}, job));
    };
  } else {
    // It must be the same toolkit that passes, not one that is next on PATH.
    unchanging.slot(fact_id<Toolkits>) = facts.slot(fact_id<Toolkits>);
    const Stages wanted = stages_of(id);
    first = wanted.outcome(facts);
    experiment.run = [wanted, unchanging, probe](const os::Environment& environment) {
      return wanted.outcome(probe(wanted.wanted, unchanging, environment));
    };
  }
  if (!first || first->passed) return std::nullopt;
  experiment.first = *first;
  return experiment;
}

Experiment retry_of(const Strings& arguments, const Facts& facts, const Deadline& deadline) {
  const os::Files& files = os::real_files();
  const WatchedCommand& command = *facts.find<WatchedCommand>();
  Strings words = arguments;
  words.front() =
      or_else(files.find_program(words.front(), os::Environment::of_this_process().entries("PATH")),
              words.front());
  const std::string program = words.front();
  // As a shell starts a script that names no interpreter.
  if (!os::on_windows && !starts_with_any(files.text(program, 4), {"#!", "\177ELF"})) {
    words.insert(words.begin(), "/bin/sh");
  }
  const std::string scratch = facts.get<TempFolder>().value_or({}).scratch;
  const std::string input = os::input_to_repeat().value_or("");
  const bool used_gpu = command.used_gpu == GpuUse::yes;
  const auto run = [&files, words, scratch, input, used_gpu,
                    deadline](os::Environment environment) -> Result {
    // A kernel that one run has cached would hide a broken compiler from the next.
    const probes::FreshCaches caches(files, scratch, environment);
    os::Completed done;
    const bool uses_gpu = probes::uses_gpu_during(files, [&] {
      done = os::run({.arguments = words, .environment = environment, .keep_end = true}, deadline,
                     input, os::kept_output_bytes);
    });
    if (done.exit.timed_out) return std::nullopt;
    if (!done.exit.succeeded()) {
      return failure(done.exit.str(),
                     knowledge::without_credentials(
                         done.output + done.errors,
                         knowledge::credentials_given(environment.variables, words)));
    }
    // Many programs fall back on the CPU once a library is gone, and that is no fix.
    if (used_gpu && !uses_gpu) return failure(done.exit.str(), "it no longer uses the GPU");
    return RunOutcome{true};
  };
  // One at a time: two copies of a program may want the same port, file or GPU memory.
  return {.id = std::string(command_experiment),
          .run = run,
          .first = failure(command.ending, command.output),
          .confirmations = 6,
          .programs = {program, command.python}};
}

}  // namespace doctor::engine
