#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/xid_fixes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_run(const DriverApi& driver, const Device& device, const KernelRun& run) {
  if (run.failure) return judge_failure(*run.failure, driver, &device);
  if (!run.has_code || run.wrong == 0) return pass("");
  return found(
      Finding(Cause::gpu_hardware_fault, formatted("GPU {} computes wrong results", device.index))
          .about(SubjectKind::gpu, gpu_id(device))
          .because(formatted("{}: {} of {} products are wrong, the first at element {}",
                             gpu_name(device), run.wrong, run.elements, run.first_wrong))
          .fix(knowledge::replace_or_reset_gpu(gpu_id(device))));
}

Verdict judge_runs(const DriverApi& driver, const KernelRuns& all, std::string_view form) {
  if (!std::ranges::any_of(all.runs, [](const KernelRun& run) { return run.has_code; }))
    return skip("not run: {} has no code for this GPU", form);
  const auto right = static_cast<std::size_t>(std::ranges::count_if(all.runs, &KernelRun::right));
  Verdict verdict = pass("{} gives the right answer on {}{}", form,
                         right < driver.devices.size() ? formatted("{} of ", right) : "",
                         counted(driver.devices.size(), "GPU"));
  for (const KernelRun& run : all.runs) {
    if (const Device* device = driver.device(run.device))
      add_gpu_verdict(verdict, judge_run(driver, *device, run));
  }
  verdict.partly_passed = right > 0;
  return verdict;
}

}  // namespace

Verdict kernel_run_ptx(const DriverApi& driver, const PtxRuns& runs) {
  return judge_runs(driver, runs, "the embedded kernel");
}
Verdict kernel_run_nvrtc(const DriverApi& driver, const NvrtcRuns& runs) {
  return judge_runs(driver, runs, "NVRTC's kernel");
}

Verdict kernel_run_nvcc(const DriverApi& driver, const NvccRuns& runs) {
  // Before its first call the program can only have failed to load, which is not the driver's
  // doing.
  const auto* unstarted = first_where(runs.runs, [](const KernelRun& run) {
    return run.failure && run.failure->ending == Ending::crashed && run.failure->call.empty();
  });
  if (unstarted == nullptr) return judge_runs(driver, runs, "nvcc's program");
  const std::string& detail = unstarted->failure->detail;
  if (contains(detail, "cannot open shared object")) {
    return found(Finding(Cause::library_not_found,
                         "programs that nvcc builds can't find a library that they need")
                     .because(detail)
                     .fix(advise("Add the folder that holds that library to LD_LIBRARY_PATH.")));
  }
  if (!contains(detail, "' not found"))
    return cannot_tell("nvcc's program did not start: {}", detail);
  return found(Finding(Cause::cxx_abi_mismatch,
                       "programs that nvcc builds need a newer C or C++ library than they find")
                   .because(detail)
                   .fix(advise("Add the host compiler's own library folder to LD_LIBRARY_PATH, or "
                               "use the system's compiler.")));
}

}  // namespace doctor::checks
