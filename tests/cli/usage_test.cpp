#include <sys/stat.h>

#include "output/report_json.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("wrong usage gets exit 2 and a hint, and no report") {
  for (const auto& [words, hint] : {std::pair{"--only driver.inti", "driver.init"},
                                    {"--skip drivr", "driver?"},
                                    {"chek", "check?"},
                                    {"--quik", "--quick?"},
                                    {"--timeout 0", "above 0"},
                                    {"--need fly", "fly"},
                                    {"list", "required"},
                                    {"explain --cause no-gpus", "no-gpu?"},
                                    {"-o /none/report.json", "No such file"},
                                    {"--only gpu --skip gpu", "no check"}}) {
    const Outcome outcome = run_doctor(words_of(words));
    CHECK(outcome.code == 2);
    CHECK(outcome.output.empty());
    CHECK_CONTAINS(outcome.errors, hint);
  }
}

TEST_CASE("only a parsed --format nagios changes the code for wrong usage") {
  const TempDir dir;
  dir.file("nagios", "");
  for (const char* words :
       {"explain nagios", "show nagios", "validate --config nagios --levl", "list nagios",
        "explain -- --format=nagios", "explain --cause --format=nagios", "validate --format",
        "validate --format npd --levl", "fleet run --via local -- --format nagios"}) {
    const Outcome outcome = run_in_bash(formatted("cd {}; doctor {}", dir.path(), words), {});
    CHECK_MESSAGE(outcome.code == 2, std::string(words));
  }
  for (const char* words :
       {"validate --format nagios --levl", "validate --levl --format=nagios",
        "validate --level none --format nagios", "validate --expect-gpus --format nagios",
        "validate --format nagios --level", "validate --format nagios --config /none",
        "validate --format nagios --rules /none", "validate --json --format nagios",
        "validate --timeout 0 --format nagios", "--format nagios validate",
        "valdate --format nagios"}) {
    const Outcome outcome = run_doctor(words_of(words));
    CHECK_MESSAGE(outcome.code == 3, std::string(words));
    CHECK(!outcome.errors.empty());
  }
}

TEST_CASE("a rules folder that can't be read is exit 2, and the option wins over the variable") {
  const TempDir dir;
  const std::string causes = dir.folder("good/causes");
  const std::string good = path::parent(causes);
  dir.file("good/causes/README", "not TOML");
  dir.file("large/causes/a.toml", std::string(2U << 20, '#'));
  REQUIRE(::mkfifo((dir.folder("pipe/causes") + "/a.toml").c_str(), 0644) == 0);
  for (const auto& [folder, hint] : {std::pair{dir.path() + "/none", "no such folder"},
                                     {causes, "has no causes/ folder"},
                                     {causes + "/README", "not a folder"},
                                     {dir.path() + "/large", "larger than the limit"},
                                     {dir.path() + "/pipe", "not a regular file"}}) {
    CHECK_CONTAINS(run_doctor({"list", "causes", "--rules", folder}).errors, hint);
  }
  const Variables missing{{"CUDA_DOCTOR_RULES", "/none"}};
  for (const char* words : {"--quick", "env", "explain --cause no-gpu", "inspect x", "show x",
                            "validate", "fleet summarize x", "list causes"}) {
    const Outcome outcome = run_doctor(words_of(words), missing);
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.errors, "/none (CUDA_DOCTOR_RULES)");
  }
  CHECK(run_doctor({"list", "causes", "--rules", good}, missing).code == 0);
  CHECK(run_doctor({"list", "causes"}, {{"CUDA_DOCTOR_RULES", ""}}).code == 0);
}

TEST_CASE("selection, --need and --strict decide the exit code") {
  const Report one = checked({"--only", "driver.init"}, fake_gpu());
  CHECK(one.checks.size() == 1);
  CHECK(one.status == ReportStatus::healthy);
  const Variables broken = fake_gpu() + Variables{{"CUDA_VISIBLE_DEVICES", "7"}};
  CHECK(faults(checked({"--only", "kernel.run-ptx"}, broken)) == "devices-hidden");
  CHECK(run_doctor({"--quick", "--need", "build"}, fake_gpu()).code == 3);
  const Variables busy = fake_gpu() + Variables{{"FAKE_DEVICES", "2"},
                                                {"FAKE_FAULT", "cuDevicePrimaryCtxRetain:46:1"}};
  CHECK(run_doctor({"--quick"}, busy).code == 0);
  CHECK(run_doctor({"check", "--quick", "--strict"}, busy).code == 1);
}

TEST_CASE("the text report fits a screen, and is plain unless asked") {
  const Outcome plain = run_doctor({"--quick"}, fake_gpu());
  CHECK(lines_of(plain.output).size() < 24);
  for (const auto line : lines_of(plain.output)) CHECK(line.size() <= 80);
  CHECK(std::ranges::all_of(plain.output,
                            [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  CHECK(plain.errors.empty());
  CHECK_CONTAINS(
      run_doctor({"--quick", "--color", "always"}, fake_gpu() + Variables{{"LANG", "C.UTF-8"}})
          .output,
      "\x1b[32m  \u2713");
  CHECK(lines_of(run_doctor({"--quick", "-q"}, fake_gpu()).output).size() == 1);
}

TEST_CASE("-o follows the extension, keeps the summary, and reports a full disk") {
  const TempDir dir;
  const std::string file = dir.file("report.json", "old");
  CHECK_CONTAINS(run_doctor({"--quick", "-o", file}, fake_gpu()).output, "Run CUDA programs: yes");
  CHECK(output::report_from_json(file_text(file)).kind == ReportKind::check);
  dir.file("report.json", "old");
  CHECK(run_in_bash("ulimit -f 1; doctor --quick -o " + file, fake_gpu()).code == 2);
  CHECK(file_text(file) == "old");
  CHECK_CONTAINS(run_in_bash("doctor list checks > /dev/full", {}).errors, "No space");
}

TEST_CASE("-o onto a stream adds the report alone, and loses nothing") {
  const TempDir dir;
  dir.link("alias", "/dev/stdout");
  const std::string saved = source_path("tests/scenarios/schema-1/validate.json");
  for (const std::string& command : Strings{"--quick", "list checks", "fleet summarize " + saved}) {
    for (const char* target : {"/dev/stdout >> job.log", "/dev/stdout | cat >> job.log",
                               "alias >> job.log", "job.log >> job.log", "/dev/stderr 2>> job.log",
                               "/dev/fd/3 3>> job.log", "/proc/$$/fd/7"}) {
      INFO(command, " -o ", std::string(target));
      const std::string log = dir.file("job.log", "earlier\n");
      run_in_bash(
          formatted("cd {}; exec 7>> job.log; (doctor {} --json -o {}) 7>&-; echo later >&7",
                    dir.path(), command, target),
          fake_gpu());
      const std::string text = file_text(log);
      REQUIRE(text.starts_with("earlier\n{"));
      CHECK(text.ends_with("}\nlater\n"));
    }
  }
  const std::string input = dir.file("input", "kept");
  CHECK(run_in_bash("doctor list checks -o /dev/stdin < " + input, {}).code == 2);
  CHECK(file_text(input) == "kept");
}

TEST_CASE("reports fit the schema: no variables, a read-only home, bytes that are not UTF-8") {
  const TempDir dir;
  const std::string home = dir.folder("home");
  ::chmod(home.c_str(), 0555);
  Strings files;
  const auto keep = [&](const Outcome& outcome) {
    CHECK(outcome.report().schema_version == 1);
    files.push_back(dir.file(formatted("{}.json", files.size()), outcome.output));
  };
  keep(run_doctor({"--json"}, {}));
  keep(run_doctor({"--json", "--quick"}, fake_gpu() + Variables{{"HOME", home},
                                                                {"PATH", "/\xff\xfe:/usr/bin"},
                                                                {"CUDA_VISIBLE_DEVICES", "\xc3"}}));
  keep(run_doctor({"validate", "--json", "--level", "standard"}, fake_gpu()));
  keep(run_doctor({"inspect", "--json", build_path("cuda-doctor")}, fake_gpu()));
  keep(run_doctor({"explain", "--json", "--offline", "803"}));
  keep(run_doctor({"fleet", "summarize", "--json", files[2]}));
  keep(run_doctor({"show", "--json", source_path("tests/scenarios/windows/cl-off-path.json")}));
  keep(run_doctor({"run", "--retry", "--json", "-o", "-", "sh", "-c", "exit $A"},
                  fake_gpu() + Variables{{"A", "1"}}));
  keep(run_doctor({"list", "causes", "--json"}));
  keep(run_doctor({"advise", "--json"}, fake_gpu()));
  keep(run_doctor({"explain", "--cause", "no-gpu", "--json"}));
  keep(run_doctor({"diff", "--json", files[0], files[1]}));
  CHECK(run_program({"/bin/ls", "-A", home}).output.empty());
  if (run_program({"/usr/bin/python3", "-c", "import jsonschema"}).code != 0) {
    skip("needs python3-jsonschema");
  }
  for (const std::string& file : files) {
    const Outcome outcome = run_program({"/usr/bin/python3", "-m", "jsonschema", "-i", file,
                                         source_path("docs/report.schema.json")});
    CHECK_MESSAGE(outcome.code == 0, outcome.errors);
  }
}

#ifndef DOCTOR_SANITIZE
TEST_CASE("the binary needs only the C library") {
  for (const std::string& line :
       split(trim(run_program({"/usr/bin/ldd", build_path("cuda-doctor")}).output), '\n')) {
    CHECK_MESSAGE(
        contains_any(line, {"vdso", "ld-linux", "libc.so", "libm.so", "libdl.so", "libpthread.so"}),
        line);
  }
}
#endif

}  // namespace
}  // namespace doctor::testing
