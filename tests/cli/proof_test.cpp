#include <sys/stat.h>

#include "support/support.hpp"
#include "util/json.hpp"

namespace doctor::testing {
namespace {

Variables behind(const std::string& folders) {
  return fake_gpu() +
         Variables{{"LD_LIBRARY_PATH", folders + ":" + build_path("tests/fakes/driver")}};
}

TEST_CASE("each way of hiding the devices gets a proven fix") {
  for (const char* value : {"", "7", "abc", "7,0", "-1", "\"0\"", "GPU-dead", "all", "0,0"}) {
    INFO(value);
    const Variables variables = fake_gpu() + Variables{{"CUDA_VISIBLE_DEVICES", value}};
    const Report report = checked({"--quick"}, variables);
    CHECK(faults(report) == "devices-hidden");
    CHECK(checked_after_fixes(report, {"--quick"}, variables).status == ReportStatus::healthy);
  }
}

TEST_CASE("a trial refutes a wrong guess") {
  const Report report =
      checked({"--quick"},
              fake_gpu() + Variables{{"CUDA_VISIBLE_DEVICES", "GPU-dead"}, {"FAKE_DEVICES", "0"}});
  CHECK_LACKS(faults(report), "devices-hidden");
  CHECK(report.status == ReportStatus::broken);
}

TEST_CASE(
    "faults that hide each other are peeled in one run, replay alike, and env fixes them all") {
  const TempDir dir;
  const std::string stubs = dir.link("it's $(a) stub", build_path("tests/fakes/stubs"));
  const std::string kept = dir.folder("kept; `x` \xff");
  const Variables variables =
      behind(stubs + ":" + replace_all(kept, ";", "")) +
      Variables{{"CUDA_VISIBLE_DEVICES", "7"}, {"CUDA_DISABLE_PTX_JIT", "1"}};
  const Outcome live = run_doctor({"--quick", "--json"}, variables);
  CHECK(faults(live.report()) == "driver-stub-loaded devices-hidden ptx-jit-unavailable");
  CHECK(
      encode(run_doctor({"show", "--rejudge", "--json", "-"}, {}, live.output).report().findings) ==
      encode(live.report().findings));
  const Outcome fixed = run_in_bash(
      "eval \"$(doctor env --quick)\" && doctor --quick -q && echo \"$LD_LIBRARY_PATH\"",
      variables);
  CHECK(fixed.code == 0);
  CHECK(fixed.output.ends_with(replace_all(kept, ";", "") + ":" + build_path("tests/fakes/driver") +
                               "\n"));
  CHECK(run_doctor({"env", "--quick"}, fake_gpu()).output.empty());
  CHECK_CONTAINS(run_doctor({"env", "--quick", "--shell", "csh"}, variables).output,
                 "unsetenv CUDA_VISIBLE_DEVICES;");
}

#ifndef DOCTOR_SANITIZE  // The sanitizer itself needs terabytes of addresses.
TEST_CASE("a soft limit is lifted in the trial") {
  const Report report =
      run_in_bash("ulimit -Sv 4000000; doctor --quick --json", fake_gpu()).report();
  REQUIRE(faults(report) == "address-space-limited");
  CHECK(report.findings[0].fixes.at(0).verified);
  CHECK(
      run_in_bash("ulimit -Sv 4000000; eval \"$(doctor env --quick)\"; doctor --quick", fake_gpu())
          .code == 0);
}
#endif

TEST_CASE("2,000 entries with loops, closed folders, empty entries and a FIFO") {
  const TempDir dir;
  Strings entries{dir.link("loop", "loop"), "", dir.folder("closed")};
  ::chmod(entries.back().c_str(), 0);
  for (int i = 0; i < 2000; ++i) {
    entries.push_back(i % 2 == 0 ? dir.folder(std::to_string(i)) : formatted("/none/{}", i));
  }
  const Variables variables =
      behind(join(entries, ":")) + Variables{{"PATH", join(entries, ":") + ":/usr/bin"}};
  CHECK(checked({"--quick"}, variables).status == ReportStatus::healthy);
  REQUIRE(::mkfifo((dir.path() + "/1000/libcuda.so.1").c_str(), 0644) == 0);
  const Report report = checked({"--quick"}, variables);
  REQUIRE(faults(report) == "driver-library-missing");
  CHECK(report.findings[0].subjects.at(0).id == dir.path() + "/1000/libcuda.so.1");
  CHECK(report.findings[0].fixes.at(0).verified);
}

TEST_CASE("the search agrees with the real loader on damaged, foreign and looping files") {
  const TempDir dir;
  std::string foreign = file_text(build_path("tests/fakes/driver/libcuda.so.1"));
  foreign[4] = 1;
  dir.file("32/libcuda.so.1", foreign);
  dir.link("twice/libcuda.so.1", build_path("tests/fakes/driver/libcuda.so.1"));
  CHECK(checked({"--quick"}, behind(dir.path() + "/32:" + dir.path() + "/twice")).status ==
        ReportStatus::healthy);
  CHECK(checked({"--quick"}, {{"LD_LIBRARY_PATH", dir.path() + "/32"}}).findings.at(0).cause ==
        "bitness-mismatch");
  dir.file("empty/libcuda.so.1", "");
  dir.link("loop/libcuda.so.1", "libcuda.so.1");
  for (const char* folder : {"/empty", "/loop"}) {
    const Report report = checked({"--quick"}, behind(dir.path() + folder));
    CHECK(report.findings.at(0).cause == "driver-library-missing");
    CHECK(report.findings[0].fixes.at(0).verified);
  }
}

}  // namespace
}  // namespace doctor::testing
