#include "checks/command/remarks.hpp"

#include "checks/check.hpp"
#include "checks/settings/culprits.hpp"

namespace doctor::checks {

bool has_passed(const Report& machine, CheckId id) {
  return std::ranges::any_of(machine.checks, [&](const CheckResult& check) {
    return check.id == check_with_id(id).id && check.status == CheckStatus::pass;
  });
}

bool is_undecided(const Report& machine) {
  return std::ranges::count(machine.checks, CheckStatus::error, &CheckResult::status) > 0;
}

Remark remark_on_failure(const WatchedCommand& command, const Symptoms& symptoms,
                         const Report& machine, const Search* retry) {
  const std::string failure = formatted("this failure ({})", command.ending);
  const std::string cleared = "not the installation: ";
  if (symptoms.is_own_bug) return {cleared + failure + " is the program's own error"};
  if (machine.checks.empty()) return {cleared + "nothing in " + failure + " concerns CUDA"};
  if (is_undecided(machine) && (symptoms.concerns_gpu || symptoms.is_vague)) {
    return {"no verdict on " + failure + ", as not every check could tell", false};
  }
  const bool is_steady = retry != nullptr && retry->end == SearchEnd::not_environment;
  if (symptoms.explanation.unexplained ||
      (symptoms.concerns_gpu && !symptoms.explanation.harmless && !is_steady)) {
    return {"no fault found in the installation that explains " + failure, false};
  }
  if (symptoms.builds && has_passed(machine, CheckId::kernel_compile_nvcc)) {
    return {cleared + "nvcc builds the test kernel here, so " + failure + " is the build's own"};
  }
  const char* works = has_passed(machine, CheckId::kernel_run_ptx) ? "CUDA works here, and " : "";
  return {cleared + works + failure + " shows no fault in it"};
}

std::string remark_on_retry(const WatchedCommand& command, const Search& retry) {
  const std::string lack = command.input_repeats ? "" : ", without the input that was piped in";
  if (retry.end != SearchEnd::not_repeatable || retry.runs.size() > 1) {
    return search_in_vain(retry) + lack;
  }
  return "it passed when run again" +
         or_else(lack, ": it fails only now and then, or a kernel cache is stale");
}

}  // namespace doctor::checks
