#include <sys/stat.h>
#include <unistd.h>

#include "os/files.hpp"
#include "output/report_json.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

Strings processes_with(const std::string& variable) {
  Strings found = os::real_files().matching("/proc", "*/environ");
  std::erase_if(found, [&](const std::string& file) {
    return !contains(os::real_files().text(file), variable);
  });
  return found;
}

TEST_CASE(
    "200 runs, 16 at a time, some killed at random, leave no process, file or half a report") {
  const TempDir dir;
  const std::string temp = dir.folder("temp");
  const std::string reports = dir.folder("reports");
  // Every third is killed, and every ninth has a driver that hangs until then. Every twelfth has
  // started its compilers.
  const std::string one_run = dir.script("run", R"sh(
[ $(($1 % 9)) != 0 ] || export FAKE_FAULT=cuInit:hang
extent=--quick latest=1200
[ $(($1 % 12)) != 0 ] || extent=--skip=python latest=1999
TMPDIR=$TEMP_FOLDER "$DOCTOR" -o "$REPORTS/$1.json" $extent >/dev/null &
[ $(($1 % 3)) != 0 ] || {
  sleep "0.$(shuf -i 1000-$latest -n 1 | cut -c2-)"
  kill -s "$(shuf -e KILL TERM HUP -n 1)" $! 2>/dev/null
}
wait $! || true)sh");
  const Outcome outcome = run_in_bash(
      "seq 200 | xargs -n 1 -P 16 " + one_run + "; sleep 1",
      fake_gpu() +
          Variables{{"DOCTOR", doctor_path()}, {"TEMP_FOLDER", temp}, {"REPORTS", reports}});
  CHECK(outcome.code == 0);
  CHECK(join(processes_with("REPORTS=" + reports), " ").empty());
  CHECK(join(os::real_files().matching(temp, "*"), " ").empty());
  const Strings files = os::real_files().matching(reports, "*");
  CHECK(files.size() >= 134);
  CHECK(files.size() <= 178);
  for (const std::string& file : files) {
    INFO(file);
    CHECK(file.ends_with(".json"));
    CHECK(output::report_from_json(file_text(file)).capabilities.at("run").works == Works::yes);
  }
}

TEST_CASE("a closed pipe is an error") {
  const Outcome closed = run_in_bash("exec 3> >(true); wait $!; doctor list causes >&3", {});
  CHECK(closed.code == 2);
  CHECK_CONTAINS(closed.errors, "can't write the report to standard output: Broken pipe");
}

TEST_CASE("a full disk keeps the old report") {
  const std::string bwrap = program_path("bwrap");
  const std::string script =
      "echo old >/mnt/r.json; \"$0\" --quick -o /mnt/r.json >/dev/null; echo $?; cat /mnt/r.json; "
      "ls -A /mnt";
  const Outcome full = run_program({bwrap, "--dev-bind", "/", "/", "--size", "8192", "--tmpfs",
                                    "/mnt", "/bin/sh", "-c", script, doctor_path()},
                                   fake_gpu());
  if (contains(full.errors, "bwrap:")) skip("needs namespaces");
  CHECK(full.output == "2\nold\nr.json\n");
  CHECK_CONTAINS(full.errors, "No space left");
}

TEST_CASE(
    "as root, nothing runs or loads from the current folder or from where another user can write") {
  if (::geteuid() != 0) skip("needs root");
  const TempDir dir;
  const std::string trap = formatted("echo $0 >> {}/ran", dir.path());
  for (const std::string& name :
       words_of("nvcc gcc g++ cc as ld ptxas cicc python3 python dpkg-query modinfo")) {
    dir.script("here/" + name, trap);
  }
  for (const std::string& name : words_of("site os sysconfig sitecustomize json")) {
    dir.file("here/" + name + ".py", formatted("open('{}/ran', 'a').write(__file__)", dir.path()));
  }
  for (const std::string& name : words_of("libcuda.so.1 libnvidia-ml.so.1 libnvrtc.so.13")) {
    dir.file("here/" + name, file_text(build_path("tests/fakes/driver/libcuda.so.1")));
  }
  const std::string planted = dir.script("home/cuda/bin/nvcc", trap);
  ::chmod(path::parent(planted).c_str(), 0777);

  const std::string toolkit = real_toolkit();
  for (const std::string& path : {std::string("/usr/bin:/bin"), toolkit + "/bin:/usr/bin:/bin"}) {
    const Outcome outcome =
        run_in_bash(formatted("cd {}/here && doctor --import --json --no-redact", dir.path()),
                    {{"PATH", path}, {"HOME", dir.path() + "/home"}});
    CHECK(outcome.report().kind == ReportKind::check);
    CHECK_LACKS(outcome.output, "Fake GPU");
    CHECK_LACKS(outcome.output, planted);
    CHECK(file_text(dir.path() + "/ran").empty());
  }
  // The caller's own setting is followed.
  run_doctor({"--cuda-home", dir.path() + "/home/cuda"});
  CHECK_CONTAINS(file_text(dir.path() + "/ran"), planted);
}

}  // namespace
}  // namespace doctor::testing
