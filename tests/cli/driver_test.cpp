#include "os/files.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

Variables with_fault(const std::string& fault, const std::string& devices = "1") {
  return fake_gpu() + Variables{{"FAKE_FAULT", fault}, {"FAKE_DEVICES", devices}};
}

// Every process that the doctor starts inherits its variables, and with them this folder's name.
bool leaves_anything(const TempDir& temp) {
  return !os::real_files().matching(temp.path(), "*").empty() ||
         std::ranges::any_of(
             os::real_files().matching("/proc", "*/environ"),
             [&](const std::string& file) { return contains(file_text(file), temp.path()); });
}

TEST_CASE("0, 1 and 8 devices") {
  CHECK(checked({"--quick"}, with_fault("", "1")).status == ReportStatus::healthy);
  CHECK(checked({"--quick"}, with_fault("cuInit:noise")).status == ReportStatus::healthy);
  CHECK(checked({"--quick"}, with_fault("", "0")).status == ReportStatus::broken);
  CHECK_CONTAINS(run_doctor({"--quick"}, with_fault("", "8")).output, "8 x Fake GPU (sm_90)");
}

TEST_CASE("a crash or an error in any call gives a whole report that names the call") {
  const std::size_t all_checks = checked({"--quick"}, fake_gpu()).checks.size();
  for (const std::string& call :
       words_of("dlopen cuDriverGetVersion cuInit cuDeviceGetCount cuDeviceGet "
                "cuDeviceGetName cuDeviceGetPCIBusId cuDeviceGetUuid_v2 "
                "cuDeviceTotalMem_v2 cuDeviceGetAttribute cuDevicePrimaryCtxRetain "
                "cuCtxSetCurrent cuModuleLoadData cuMemAlloc_v2 "
                "cuMemcpyHtoD_v2 cuModuleGetFunction cuLaunchKernel cuCtxSynchronize "
                "cuMemcpyDtoH_v2 cuMemFree_v2 cuModuleUnload")) {
    INFO(call);
    const Report report = checked({"--quick"}, with_fault(call + ":crash"));
    REQUIRE(faults(report) == "driver-crash");
    CHECK(report.findings[0].summary == "the driver crashes in " + call);
    CHECK(report.checks.size() == all_checks);
  }
  for (const std::string& call :
       words_of("cuInit cuDeviceGetName cuDeviceGetAttribute cuModuleLoadData cuLaunchKernel")) {
    const Report report = checked({"--quick"}, with_fault(call + ":304"));
    REQUIRE(faults(report) == "driver-error-unknown");
    CHECK_CONTAINS(all_text(report.findings[0]), call);
  }
  CHECK(faults(checked({"--quick"}, with_fault("cuInit:exit"))) == "driver-crash");
}

TEST_CASE("a hang names the call, and leaves no process or file") {
  for (const std::string& call : words_of("dlopen cuInit cuCtxSynchronize")) {
    const TempDir temp;
    const Report report =
        checked({"--timeout", "2", "--need", "run", "--skip", "kernel.compile-nvcc,toolkit"},
                with_fault(call + ":hang") + Variables{{"TMPDIR", temp.path()}});
    CHECK(report.findings.at(0).summary == "the driver hangs in " + call);
    CHECK(report.status == ReportStatus::broken);
    CHECK(!leaves_anything(temp));
  }
}

TEST_CASE("one bad GPU of eight is named, and costs the others nothing") {
  for (const auto& [fault, cause] : {std::pair{"wrong", "gpu-hardware-fault"},
                                     {"crash", "driver-crash"},
                                     {"hang", "driver-hang"}}) {
    const Report report = checked({"--quick", "--timeout", "3"},
                                  with_fault(formatted("cuLaunchKernel:{}:5", fault), "8"));
    REQUIRE(faults(report) == cause);
    CHECK(report.findings[0].subjects.at(0).id == "0000:40:00.0");
    CHECK(std::ranges::count(report.findings[0].subjects, SubjectKind::gpu, &Subject::kind) == 1);
  }
}

TEST_CASE("a busy GPU names its process, and gives no verdict unless another works") {
  const Report alone = checked(
      {"--quick"}, with_fault("cuDevicePrimaryCtxRetain:46") + Variables{{"FAKE_BUSY", "0"}});
  CHECK(alone.status == ReportStatus::incomplete);
  CHECK(has(alone.findings.at(0).subjects, Subject{SubjectKind::process, "1"}));
  CHECK(checked({"--quick"}, with_fault("cuDevicePrimaryCtxRetain:46:1", "2")).status ==
        ReportStatus::warnings);
}

TEST_CASE("an nvcc that hangs gives no verdict, and leaves nothing") {
  const TempDir toolkit;
  toolkit.script("bin/nvcc",
                 "case $* in *-o*) touch \"$TMPDIR/left\"; sleep 600 & wait;; *) echo 'tools, "
                 "release 13.0,';; esac");
  const TempDir temp;
  const Report report = checked(
      {"--timeout", "2"}, fake_gpu() + Variables{{"PATH", toolkit.path() + "/bin:/usr/bin:/bin"},
                                                 {"TMPDIR", temp.path()}});
  CHECK(status_of(report, "kernel.compile-nvcc") == CheckStatus::error);
  CHECK(status_of(report, "kernel.run-ptx") == CheckStatus::pass);
  CHECK(report.status == ReportStatus::incomplete);
  CHECK(!leaves_anything(temp));
}

TEST_CASE("Ctrl-C, a kill and even SIGKILL leave nothing") {
  for (const std::string& signal : words_of("INT TERM KILL")) {
    const TempDir temp;
    const Outcome outcome =
        run_in_bash("set -m; \"$0\" & sleep 0.5; kill -" + signal +
                        " $!; wait $!; code=$?; sleep 0.5; exit $code",
                    with_fault("cuInit:hang") + Variables{{"TMPDIR", temp.path()}});
    CHECK(outcome.code > 128);
    CHECK(outcome.output.empty());
    CHECK(!leaves_anything(temp));
  }
}

}  // namespace
}  // namespace doctor::testing
