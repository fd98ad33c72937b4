#include "support/support.hpp"

/// What each release accepted and saved is in tests/scenarios/release-*, and tests/releases uses
/// it.
namespace doctor::testing {
namespace {

void check_release_tests(const std::string& name) {
  const Outcome outcome = run_program(
      {"/usr/bin/python3", "-B", "-m", "unittest", "test_releases." + name},
      {{"PYTHONPATH", source_path("tests/releases")}, {"DOCTOR_BUILD", build_path("")}});
  CHECK_MESSAGE(outcome.code == 0, outcome.errors);
  CHECK_LACKS(outcome.errors, "Ran 0 tests");
}

TEST_CASE("each option of each release is still accepted") { check_release_tests("Options"); }

TEST_CASE("the commands of each release keep their exit codes, ids, fields and metrics") {
  check_release_tests("Commands");
}

TEST_CASE("the reports of each release open whole, and are judged as they were") {
  check_release_tests("Files");
}

}  // namespace
}  // namespace doctor::testing
