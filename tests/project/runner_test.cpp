#include "support/support.hpp"

namespace doctor::testing {
namespace {

Outcome run_sample(const std::string& name, const Variables& variables = {}) {
  return run_program({build_path("tests/sample-tests"), "--test-case=" + name}, variables);
}

// Runs ctest as ./dev does, on the cases of this program.
Outcome run_ctest(const std::string& program, const std::string& pattern) {
  const std::string ctest_folder = path::parent(program_path("ctest"));
  const TempDir dir;
  dir.file("CTestTestfile.cmake", formatted("set(program \"{}\")\ninclude(\"{}\")\n", program,
                                            source_path("cmake/ListTests.cmake")));
  return run_program({source_path("scripts/ctest.sh"), dir.path(), "-R", pattern},
                     {{"PATH", ctest_folder + ":/usr/bin:/bin"}});
}

// ctest's word for the case, such as "Passed".
std::string result_of(const Outcome& ctest, const std::string& name) {
  const std::string_view rest = after(ctest.output, "runner.samples: " + name + " ..");
  return words_of(trim(before(rest, "\n"), ".*")).at(0);
}

TEST_CASE("ctest shows how each case of a file ended, and why one was skipped") {
  const Outcome ctest = run_ctest(build_path("tests/sample-tests"), "samples");
  CHECK(ctest.code != 0);
  CHECK(result_of(ctest, "passes; with [any] \"name\", ${too}") == "Passed");
  CHECK(result_of(ctest, "skips") == "Skipped");
  CHECK(result_of(ctest, "is switched off") == "Skipped");
  CHECK(result_of(ctest, "lacks something inside a check") == "Skipped");
  CHECK(result_of(ctest, "throws inside a check") == "Failed");
  CHECK(result_of(ctest, "fails and skips") == "Failed");
  CHECK(result_of(ctest, "asserts nothing") == "Failed");
  CHECK_CONTAINS(ctest.output, "runner.samples: skips: needs a unicorn");
  CHECK(run_ctest(build_path("tests/sample-tests"), ": (passes|skips)").code == 0);
}

TEST_CASE("a run without a test case fails") {
  CHECK(run_sample("absent").code == 1);
  CHECK(run_ctest(build_path("tests/sample-tests"), "absent").code != 0);
  const Outcome unlisted = run_ctest("/bin/true", ".");
  CHECK(unlisted.code != 0);
  CHECK_CONTAINS(unlisted.output, "Failed");
}

TEST_CASE("with a list of allowed skips, any other skip fails") {
  const TempDir dir;
  const auto skip_with = [](const std::string& list) {
    return run_sample("skips", {{"DOCTOR_ALLOWED_SKIPS", list}});
  };
  CHECK(skip_with(dir.file("allowed", "# Rare.\nneeds a uni\n")).code == 77);
  CHECK(skip_with(dir.path() + "/absent").code == 1);
  const Outcome refused = skip_with(dir.file("allowed", "# needs a unicorn\n\nneeds root\n"));
  CHECK(refused.code == 1);
  CHECK_CONTAINS(refused.output, "needs a unicorn");
}

}  // namespace
}  // namespace doctor::testing
