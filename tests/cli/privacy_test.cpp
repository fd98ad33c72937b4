#include "engine/assessment.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

Variables private_variables() {
  Variables variables;
  for (const std::string& name :
       words_of("CPATH MODULEPATH PYTHONPATH LOADEDMODULES PYCUDA_CACHE_DIR INCLUDE "
                "VIRTUAL_ENV CONDA_PREFIX SLURM_JOB_ID CXX")) {
    variables[name] = "/opt/private";
  }
  return variables + Variables{{"NVCC_PREPEND_FLAGS", "-DA=private -O2 -I/opt/private"}};
}

TEST_CASE("a report holds no value that no check needs") {
  for (const Strings& arguments :
       {Strings{"--skip", "python"}, Strings{"advise", "driver"},
        Strings{"validate", "--level", "passive"}, Strings{"inspect", "/bin/true"}}) {
    INFO(arguments.front());
    Strings all = arguments;
    append(all, {"--json", "--no-redact"});
    const Outcome outcome = run_doctor(all, fake_gpu_with(real_toolkit()) + private_variables());
    CHECK(outcome.report().status != ReportStatus::broken);
    CHECK_LACKS(outcome.output, "private");
  }
}

TEST_CASE("a value at fault stays, and the fix beside a secret runs") {
  const Variables variables =
      fake_gpu_with(real_toolkit()) + Variables{{"NVCC_PREPEND_FLAGS", "-DTOKEN=hunter2 --bogus"}};
  const Outcome outcome = run_doctor({"--skip", "python", "--json"}, variables);
  CHECK_LACKS(outcome.output, "hunter2");
  const Fix fix = outcome.report().findings.at(0).fixes.at(0);
  CHECK(fix.verified);
  CHECK(fix.redacted == true);
  CHECK(fix.environment.empty());
  CHECK(run_in_bash(fix.commands.at(0) + "; printenv NVCC_PREPEND_FLAGS", variables).output ==
        "-DTOKEN=hunter2\n");
}

TEST_CASE("run keeps neither the arguments nor the lines that tell nothing") {
  const char* code =
      "[ -n \"$BAD\" ] || exit 0; seq -f 'private %g' 200; echo $1; "
      "echo 'CUDA error: no kernel image is available for execution on the device'; "
      "echo private end; exit 1";
  for (const char* option : {"--quick", "--retry"}) {
    const TempDir dir;
    const std::string file = dir.path() + "/report.json";
    run_doctor({"run", option, "-o", file, "--", "/bin/sh", "-c", code, "sh", "private"},
               fake_gpu() + private_variables() + Variables{{"BAD", "1"}});
    CHECK_LACKS(file_text(file), "private");
    const Report saved = Outcome{.output = file_text(file)}.report();
    CHECK_CONTAINS(all_text(saved.findings.at(0)), "no kernel image");
    CHECK(faults(engine::assess(saved.record)) == faults(saved));
    CHECK_CONTAINS(saved.record.facts.get<WatchedCommand>()->output, "lines left out]");
  }
}

TEST_CASE("diff takes no value that was left out for a difference") {
  const TempDir dir;
  const auto saved = [&](const std::string& name, const Variables& more) {
    run_doctor({"--quick", "-o", dir.path() + name}, fake_gpu() + more);
    return dir.path() + name;
  };
  const std::string one = saved("/one.json", {{"CPATH", "/a"}});
  CHECK(run_doctor({"diff", one, saved("/two.json", {{"CPATH", "/a:/b"}})}).code == 0);
  CHECK_CONTAINS(run_doctor({"diff", one, saved("/none.json", {})}).output, "CPATH");
}

TEST_CASE("explain learns names and secrets from lines that it does not quote") {
  std::string filler;
  for (int i = 0; i < 9000; ++i) filler += formatted("step {} done\n", i);
  const std::string prompt = "\x1b[01;32mquoll@wombat\x1b[00m:\x1b[01;34m~\x1b[00m$ ";
  const std::string log = filler + prompt + "python train.py --token a1b2c3d4e5\n" + filler +
                          "/scratch/quoll/train.py on wombat with a1b2c3d4e5: CUDA error: no "
                          "kernel image is available for execution on the device\n";
  for (const char* format : {"json", "markdown"}) {
    const Outcome outcome = run_doctor({"explain", "--offline", "--format", format}, {}, log);
    CHECK_CONTAINS(outcome.output, "/scratch/someone-1/train.py on host-1 with [secret]: CUDA");
    for (const char* hidden : {"quoll", "wombat", "a1b2"}) CHECK_LACKS(outcome.output, hidden);
  }
}

TEST_CASE("a quote that is cut does not part a secret from its name") {
  for (std::size_t gap = 100; gap < 160; gap += 7) {
    const std::string line = std::string(400, '-') + " --password lowercasewords " +
                             std::string(gap, '=') + " CUDA error: out of memory " +
                             std::string(400, '-');
    const Outcome outcome = run_doctor({"explain", "--offline"}, {}, line);
    CHECK_CONTAINS(outcome.output, "bytes cut");
    CHECK_LACKS(outcome.output, "lowercasewords");
  }
}

}  // namespace
}  // namespace doctor::testing
