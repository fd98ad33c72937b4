#include "os/files.hpp"
#include "support/support.hpp"
#include "util/json.hpp"

namespace doctor::testing {
namespace {

Variables crowded_shell() {
  Variables variables{{"PATH", "/usr/bin:/bin"}, {"SERVICE_TOKEN", "private-value"}};
  for (int i = 0; i < 200; ++i) variables[formatted("V{}", i)] = "x";
  return variables;
}

Report retried(const std::string& script, const Variables& variables, Strings options = {}) {
  append(options, {"--retry", "--", "sh", "-c", script});
  return watched(options, variables);
}

const Fix& first_fix(const Report& report) {
  REQUIRE(report.findings.size() == 1);
  return report.findings[0].fixes.at(0);
}

TEST_CASE("only --retry runs the command again, and then it proves the fix in at most 30 runs") {
  const TempDir dir;
  const std::string script = formatted("echo >> {}/runs; [ -z \"$V77\" ]", dir.path());
  const auto runs = [&] { return std::ssize(file_text(dir.path() + "/runs")); };
  CHECK(watched({"sh", "-c", script}, crowded_shell()).findings.empty());
  CHECK(runs() == 1);
  const Report report = retried(script, crowded_shell());
  CHECK(faults(report) == "setting-invalid");
  CHECK(first_fix(report).verified);
  CHECK(first_fix(report).commands == Strings{"unset V77"});
  CHECK(report.command->runs == runs() - 1);
  CHECK(report.command->runs <= 30);
  CHECK_LACKS(encode(report.record.searches), "V78");
}

TEST_CASE("--retry: two fatal variables, an entry of a list, a secret and a lacking folder") {
  CHECK(first_fix(retried("[ -z \"$V7$V150\" ]", crowded_shell())).commands ==
        Strings{"unset V150", "unset V7"});
  const Variables lists =
      crowded_shell() + Variables{{"MY_PATH", "/a:/b b:/c"}, {"MY_FLAGS", "-a --bad=1 -c"}};
  const char* needs_one = R"(case $MY_PATH in *b*) echo bad; exit 1;; */c) ;; *) exit 2;; esac)";
  CHECK(first_fix(retried(needs_one, lists)).environment.at("MY_PATH") == "/a:/c");
  CHECK(first_fix(retried("case $MY_FLAGS in *bad*) exit 1;; esac", lists)).commands ==
        Strings{"export MY_FLAGS='-a -c'"});
  const Report secret = retried("[ -z \"$SERVICE_TOKEN\" ]", crowded_shell());
  CHECK(first_fix(secret).commands == Strings{"unset SERVICE_TOKEN"});
  CHECK_LACKS(encode(secret.record.searches) + all_text(secret.findings[0]), "private-value");
  const Report lacking = watched({"--retry", "/bin/sh", "-c", "od /dev/null"}, {{"PATH", "/a"}});
  CHECK(first_fix(lacking).environment.at("PATH") == "/a:/usr/bin");
}

TEST_CASE("--retry: a flaky command gets no culprit") {
  const TempDir dir;
  const Report report =
      retried(formatted("cd {}; echo >> runs; [ $(($(wc -l < runs) % 3)) = 0 ]", dir.path()),
              crowded_shell());
  CHECK(report.findings.empty());
  CHECK_CONTAINS(report.remarks->at(0), "only now and then");
}

TEST_CASE("--retry: a scheduler's choice of GPUs, and what the user keeps, never change") {
  const TempDir dir;
  const std::string script = formatted(
      "echo $CUDA_VISIBLE_DEVICES $SLURM_JOB_ID $V1 $V22 >> {}/seen; [ -z $CUDA_VISIBLE_DEVICES ]",
      dir.path());
  const Variables outside = crowded_shell() + Variables{{"CUDA_VISIBLE_DEVICES", "3"}};
  const Report report =
      retried(script, outside + Variables{{"SLURM_JOB_ID", "7"}}, {"--keep", "V1,V2*"});
  CHECK(report.findings.empty());
  CHECK(report.command->runs > 2);
  CHECK(replace_all(file_text(dir.path() + "/seen"), "3 7 x x\n", "").empty());
  CHECK(faults(retried(script, outside)) == "devices-hidden");
}

TEST_CASE(
    "--retry: each run has the input, and a kernel that one has cached does not help the next") {
  const TempDir dir;
  dir.script("job", R"(read -r word && [ "$word" = go ] || exit 2
cache=${TRITON_CACHE_DIR:-$HOME/.triton}; mkdir -p "$cache"
[ -e "$cache/kernel" ] || { [ -z "$V9" ] && touch "$cache/kernel"; })");
  dir.file("input", "go\n");
  const Outcome outcome =
      run_in_bash(formatted("cd {}; doctor run --retry ./job < input", dir.path()),
                  crowded_shell() + Variables{{"HOME", dir.folder("home")}});
  CHECK_CONTAINS(outcome.errors, "unset V9\n");
  CHECK(!os::real_files().exists(dir.path() + "/home/.triton/kernel"));
}

TEST_CASE("check finds a variable that has no rule, env prints the fix, and --rejudge agrees") {
  const Variables variables =
      fake_gpu() + crowded_shell() +
      Variables{{"CUDA_DOCTOR_KEEP", ""}, {"FAKE_FAULT", "cuLaunchKernel:999"}};
  const Outcome live = run_doctor({"--quick", "--json"}, variables);
  CHECK(faults(live.report()) == "setting-invalid");
  CHECK(
      encode(run_doctor({"show", "--rejudge", "--json", "-"}, {}, live.output).report().findings) ==
      encode(live.report().findings));
  CHECK(run_doctor({"env", "--quick"}, variables).output == "unset FAKE_FAULT\n");
  CHECK(checked({"--quick"}, fake_gpu() + crowded_shell()).record.searches.empty());
}

TEST_CASE("the file and line that set a variable are named, and no file is run") {
  const TempDir dir;
  const Variables base = fake_gpu() + Variables{{"HOME", dir.folder("home")},
                                                {"CONDA_PREFIX", dir.folder("conda")},
                                                {"VIRTUAL_ENV", dir.folder("venv")},
                                                {"LOADEDMODULES", "site/1"},
                                                {"_LMFILES_", dir.path() + "/site/1.lua"}};
  dir.file("home/.bashrc",
           "\xEF\xBB\xBF"
           "export CUDA_VISIBLE_DEVICES=1\r\ntouch ~/ran\r\n"
           "[ -f ~/.gpu ] && . ~/.gpu\r\nexport A=$(touch ~/ran)\r\n");
  dir.file("home/.gpu", "# export CUDA_VISIBLE_DEVICES=2\nexport CUDA_VISIBLE_DEVICES=2\n");
  dir.file("conda/etc/conda/activate.d/gpu.sh", "export CUDA_VISIBLE_DEVICES=3\n");
  dir.file("conda/conda-meta/state", R"({"env_vars": {"CUDA_VISIBLE_DEVICES": "4"}})");
  dir.file("venv/bin/activate", "\n\nCUDA_VISIBLE_DEVICES=5\nexport CUDA_VISIBLE_DEVICES\n");
  dir.file("site/1.lua", R"(setenv("CUDA_VISIBLE_DEVICES", "6"))");
  const std::vector<Strings> cases{{"1", "home/.bashrc:1", "line 1 of"},
                                   {"2", "home/.gpu:2", "line 2 of"},
                                   {"3", "activate.d/gpu.sh:1", "line 1 of"},
                                   {"4", "conda-meta/state:1", "conda env config vars unset"},
                                   {"5", "bin/activate:3", "line 3 of"},
                                   {"6", "site/1.lua:1", "module unload site/1"}};
  for (const Strings& each : cases) {
    const Report report = checked({"--quick"}, base + Variables{{"CUDA_VISIBLE_DEVICES", each[0]}});
    CHECK_CONTAINS(first_fix(report).lasting.value(), each[2]);
    const std::string evidence = join(report.findings[0].evidence, "\n");
    CHECK(evidence.ends_with(each[1]));
    CHECK_LACKS(after(evidence, "is set in"), "is set in");
  }
  const Report nowhere = checked({"--quick"}, base + Variables{{"CUDA_VISIBLE_DEVICES", "7"}});
  CHECK_CONTAINS(first_fix(nowhere).lasting.value(), "no start-up file");
  CHECK(!os::real_files().exists(dir.path() + "/home/ran"));

  const std::string stubs = build_path("tests/fakes/stubs");
  dir.file("home/.profile", formatted("export LD_LIBRARY_PATH=/other:$LD_LIBRARY_PATH\n"
                                      "export LD_LIBRARY_PATH=\"{}:$LD_LIBRARY_PATH\"\n",
                                      stubs));
  const Report stub = checked(
      {"--quick"},
      base + Variables{{"LD_LIBRARY_PATH", stubs + ":/other:" + base.at("LD_LIBRARY_PATH")}});
  CHECK(
      first_fix(stub).lasting ==
      formatted("To make it last, take {} out of line 2 of {}/home/.profile.", stubs, dir.path()));
}

}  // namespace
}  // namespace doctor::testing
