#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

// The driver reserves far more address space than it uses. A limit is a fault only where that
// fails.
Verdict judge_environment_limits(const Session& session, const DriverApi& driver,
                                 const Observed<PtxRuns>& runs) {
  const auto failure = call_returning(driver, runs, knowledge::out_of_memory);
  const bool unmappable = contains(driver.load_error, "failed to map segment");
  const std::string symptom = failure ? describe(*failure) : driver.load_error;
  if (session.address_limit && (failure || unmappable)) {
    Finding finding(Cause::address_space_limited,
                    "a limit on virtual memory (ulimit -v) keeps the driver from starting");
    finding.as(Confidence::likely)
        .about(SubjectKind::variable, "ulimit -v")
        .because(formatted("ulimit -v is {} ({})", *session.address_limit / 1024,
                           byte_size(*session.address_limit)))
        .because(symptom);
    if (!session.address_limit_is_hard) {
      return found(finding.fix(Fix{.description = "Lift the limit.", .lifts_address_limit = true}));
    }
    return found(finding.fix(
        advise("This is a hard limit, which only root can lift. Start a new shell without it: look "
               "for 'ulimit -v' in your start-up files and job script, or ask your admin about "
               "'as' in /etc/security/limits.conf and Slurm's VSizeFactor.")));
  }
  const std::string options = session.value("ASAN_OPTIONS");
  if (failure && contains(session.value("LD_PRELOAD"), "asan") &&
      !contains(options, "protect_shadow_gap=0")) {
    return found(Finding(Cause::address_space_limited,
                         "AddressSanitizer guards the addresses that the driver needs")
                     .as(Confidence::likely)
                     .about(SubjectKind::variable, "ASAN_OPTIONS")
                     .because("LD_PRELOAD is " + session.value("LD_PRELOAD"))
                     .because(symptom)
                     .fix(put_last(session, "Leave the shadow gap unguarded.", "ASAN_OPTIONS",
                                   "protect_shadow_gap=0")));
  }
  if (session.address_limit) return pass("ulimit -v is {}", byte_size(*session.address_limit));
  return pass("address space is not limited");
}

}  // namespace

Check environment_limits() {
  return {.question = "Can the driver reserve the address space it needs?",
          .rule = judge_environment_limits,
          .provides = "the driver",
          .only_on = System::linux};
}

}  // namespace doctor::checks
