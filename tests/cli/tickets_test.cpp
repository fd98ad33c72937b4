#include "model/facts/all.hpp"
#include "os/files.hpp"
#include "output/markdown.hpp"
#include "output/pasted_report.hpp"
#include "output/report_json.hpp"
#include "output/text.hpp"
#include "support/support.hpp"
#include "util/json.hpp"
#include "util/path.hpp"

namespace doctor::testing {
namespace {

std::string scenario(const std::string& name) {
  return source_path("tests/scenarios/hopper/" + name + ".json");
}

TEST_CASE("a redacted fix still works, and only listed variables are recorded") {
  const TempDir dir;
  const std::string home = dir.folder("homes/zelda k");
  const std::string stubs = dir.link("stubs", build_path("tests/fakes/stubs"));
  const std::string driver = dir.link("homes/zelda k/driver", build_path("tests/fakes/driver"));
  const Variables variables{{"HOME", home},
                            {"LD_LIBRARY_PATH", stubs + ":" + driver},
                            {"MY_SETTING", "private"},
                            {"NVCC_APPEND_FLAGS", "-DTOKEN=hunter2"}};
  const Outcome outcome = run_doctor({"--quick", "--json"}, variables);
  for (const char* planted : {"zelda", "private", "hunter2", "a0a0a0a0"}) {
    CHECK_LACKS(outcome.output, planted);
  }
  CHECK(checked_after_fixes(outcome.report(), {"--quick"}, variables).status ==
        ReportStatus::healthy);
  const std::string kept = run_doctor({"--quick", "--json", "--no-redact"}, variables).output;
  CHECK_CONTAINS(kept, "zelda");
  CHECK_LACKS(kept, "hunter2");
}

TEST_CASE("text from a machine stays text") {
  const std::string hostile = "\n```\n<script>\x1b[2J|[x](y)";
  Report report{.kind = enum_from_report<ReportKind>(hostile),
                .created = hostile,
                .checks = {{hostile, CheckStatus::fail, hostile}}};
  report.findings.push_back(
      Finding("no-gpu", hostile).because(hostile).fix(Fix{hostile, {hostile}}));
  const std::string markdown = output::as_markdown(report);
  std::string fence;
  for (const auto line : lines_of(markdown)) {
    if (fence.empty()) CHECK_LACKS(line, "<script>");
    if (fence.empty() && line.starts_with("```")) {
      fence = line.substr(0, line.find_first_not_of('`'));
    } else if (line.starts_with(fence)) {
      fence.clear();
    }
  }
  CHECK(fence.empty());
  CHECK_LACKS(markdown + output::as_text(report, {.verbose = true, .live = false}), "\x1b");
}

TEST_CASE("show finds a report however it was pasted") {
  const std::string json = run_doctor({"show", "--json", scenario("stub")}).output;
  std::string utf16 = "\xFF\xFE";
  for (const char c : replace_all(json, "\n", "\r\n")) utf16.append(1, c).append(1, '\0');
  for (const std::string& text :
       {"\xEF\xBB\xBF" + json, utf16, "Hi {all},\n```json\n" + json + "```\nthanks }",
        "> " + replace_all(json, "\n", "\n> "),
        run_doctor({"show", "--format", "markdown", scenario("stub")}).output}) {
    CHECK(output::report_to_json(output::report_in(text)) == json);
  }
}

TEST_CASE("a report that can't be read gets its reason, and exit 2") {
  const std::string json = file_text(scenario("stub"));
  const TempDir dir;
  for (const auto& [text, reason] :
       {std::pair{json.substr(0, json.size() / 2), "truncated"},
        {replace_all(json, "\"schema_version\":1", "\"schema_version\":2"), "newer"},
        {"{\"schema_version\":" + std::string(100000, '['), "nested deeper"},
        {std::string(17U << 20, ' '), "larger than"},
        {"", "empty"},
        {"{}", "not a cuda-doctor report"},
        {"hello", "no cuda-doctor report"}}) {
    const Outcome outcome = run_doctor({"show", dir.file("report", text)});
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.errors, reason);
  }
}

TEST_CASE("a saved report of each kind opens whole") {
  Strings kinds;
  for (const std::string& file :
       os::real_files().matching(source_path("tests/scenarios/schema-1"), "*.json")) {
    INFO(file);
    const Outcome shown = run_doctor({"show", "--json", file});
    kinds.push_back(name_of(shown.report().kind));
    CHECK(run_doctor({"show", file}).code == 0);
    for (const Json& step : Json::diff(parse_json(file_text(file)), parse_json(shown.output))) {
      CHECK_MESSAGE(step["op"] == "add", json_text(step));
    }
  }
  CHECK(join(kinds, " ") == "check diff explain fleet inspect list run validate");
}

TEST_CASE("diff puts the culprit first, and leaves noise out") {
  const Outcome outcome =
      run_doctor({"diff", "--json", scenario("healthy"), scenario("devices-hidden-1")});
  CHECK(outcome.code == 1);
  const Difference first = outcome.report().differences.value().at(0);
  CHECK(first.what == "CUDA_VISIBLE_DEVICES");
  CHECK(first.likely_culprit);
  CHECK_CONTAINS(run_doctor({"diff", scenario("healthy"), scenario("ulimit-4g")}).output,
                 "ulimit -v  <- likely culprit");
  const TempDir dir;
  for (const char* name : {"one", "two"}) {
    run_doctor({"--quick", "-o", formatted("{}/{}.json", dir.path(), name)},
               fake_gpu() + Variables{{"TMPDIR", dir.folder(name)}, {"SLURMD_NODENAME", name}});
  }
  CHECK(run_doctor({"diff", dir.path() + "/one.json", dir.path() + "/two.json"}).code == 0);
}

}  // namespace
}  // namespace doctor::testing
