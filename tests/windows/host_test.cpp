#include "os/files.hpp"
#include "os/streams.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("Windows: a child gets its arguments as they were") {
  Strings arguments{"",        "a b", "\"", "ends in \\", "\\\\\"x\" y", "\u00e9\u4e34\U0001F600",
                    "%PATH%&^"};
  const std::string expected = join(arguments, "\n") + "\n";
  arguments.insert(arguments.begin(), build_path("tests/fakes/fake_tool.exe"));
  CHECK(run_program(arguments).output == expected);
  CHECK(run_program({"C:\\absent.exe"}).code == 127);
}

TEST_CASE("Windows: run passes the command through, and judges it by its output") {
  const std::string tool = build_path("tests/fakes/fake_tool.exe");
  const Outcome echoed = run_doctor({"run", "--", tool, "a b", "--json"});
  CHECK(echoed.output == "a b\n--json\n");
  CHECK(echoed.errors.empty());
  CHECK(run_doctor({"run", "--", "C:\\absent.exe"}).code == 127);
  const std::string cmd = R"(C:\windows\system32\cmd.exe)";
  const Report failed =
      watched({"--quick", cmd, "/c", "echo Bootstrap : no socket interface found& exit 7"}, {});
  CHECK(failed.command->exit_code == 7);
  CHECK(failed.command->used_gpu == GpuUse::unknown);
  CHECK_CONTAINS(faults(failed), "nccl-network-failed");
  const Report retried =
      watched({"--retry", cmd, "/c", "if defined BAD exit 3"}, {{"BAD", "1"}, {"GOOD", "1"}});
  REQUIRE(faults(retried) == "setting-invalid");
  CHECK(retried.findings[0].subjects.at(0).id == "BAD");
}

TEST_CASE("Windows: files with any name and of any path length") {
  const TempDir dir;
  const std::string report =
      path::join(dir.folder("\u62a5\u544a"), std::string(240, 'x') + ".json");
  CHECK(run_doctor({"list", "causes", "-o", report}).code == 0);
  CHECK(run_doctor({"show", "--json", report}).report().kind == ReportKind::list);
  CHECK(os::real_files().list(path::parent(report))->size() == 1);
  CHECK(run_doctor({"list", "causes", "-o", "NUL"}).code == 0);
  CHECK(run_doctor({"list", "causes", "-o", "C:\\absent\\r.json"}).code == 2);
}

TEST_CASE("Windows: the commands that read reports") {
  const std::string saved = source_path("tests/scenarios/hopper/");
  CHECK_CONTAINS(run_doctor({"show", "--rejudge", saved + "stub.json"}).output,
                 "export LD_LIBRARY_PATH=");
  CHECK(run_doctor({"diff", saved + "healthy.json", saved + "stub.json"}).code == 1);
  CHECK(run_doctor({"fleet", "summarize", saved + "healthy-validate-standard.json"}).code == 0);
  CHECK_CONTAINS(run_doctor({"fleet", "run", "--via", "local"}).errors, "needs Linux");
  CHECK_CONTAINS(
      run_doctor({"explain", "--offline"}, {}, "nvcc fatal : Cannot find compiler 'cl.exe' in PATH")
          .output,
      "host-compiler-missing");
}

}  // namespace
}  // namespace doctor::testing
