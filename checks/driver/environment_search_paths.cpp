#include "checks/fixes/fixes.hpp"

namespace doctor::checks {
namespace {

Verdict judge_environment_search_paths(const Session& session, const SearchPaths& paths) {
  if (paths.blocking_files.empty()) return pass("nothing on LD_LIBRARY_PATH stalls the loader");
  Verdict verdict;
  for (const std::string& file : paths.blocking_files) {
    verdict.with(
        Finding(Cause::library_not_found,
                formatted("a program that looks for {} may wait for ever", path::name(file)))
            .as(Severity::warning)
            .about(SubjectKind::file, file)
            .about(SubjectKind::variable, "LD_LIBRARY_PATH")
            .because("LD_LIBRARY_PATH holds a FIFO of that name: " + file)
            .fix(drop_entry(session, "Take its folder off LD_LIBRARY_PATH.", "LD_LIBRARY_PATH",
                            path::parent(file))));
  }
  return verdict;
}

}  // namespace

Check environment_search_paths() {
  return {.question = "Is LD_LIBRARY_PATH free of files that would stall a program?",
          .rule = judge_environment_search_paths,
          .after = {CheckId::driver_library},
          .only_on = System::linux};
}

}  // namespace doctor::checks
