#include <algorithm>

#include "model/unknown_values.hpp"
#include "os/files.hpp"
#include "output/exit_code.hpp"
#include "output/render.hpp"
#include "output/report_json.hpp"
#include "support/support.hpp"
#include "util/json.hpp"

namespace doctor::testing {
namespace {

// "novel" survives every kind of escaping, and the rest must not.
const std::string novel_value = "novel<b>|\x1b[2J\n";

std::string saved_path(const std::string& kind) {
  return source_path("tests/scenarios/schema-1/" + kind + ".json");
}

std::string with_novel_value(Json report, const std::string& pointer) {
  report.at(Json::json_pointer(pointer)) = novel_value;
  return json_text(report);
}

std::string saved_with_novel_value(const std::string& kind, const std::string& pointer) {
  return with_novel_value(parse_json(file_text(saved_path(kind))), pointer);
}

/// Asks the reader which texts are enums. Of a list's elements, the first stands for all.
Strings enum_fields_of(const Json& report) {
  Strings tried;
  Strings fields;
  const Json flat = report.flatten();
  for (const auto& item : flat.items()) {
    Strings steps = split(item.key(), '/');
    std::erase_if(steps, all_digits);
    if (!item.value().is_string() || has(tried, join(steps, "/"))) continue;
    tried.push_back(join(steps, "/"));
    const Report changed = output::report_from_json(with_novel_value(report, item.key()));
    if (!unknown_values(changed).empty()) fields.push_back(item.key());
  }
  return fields;
}

void check_shows_as_text(const Outcome& outcome) {
  CHECK(outcome.errors.empty());
  CHECK_CONTAINS(outcome.output, "novel");
  CHECK_LACKS(outcome.output, "\x1b");
}

void check_every_reader(const std::string& original, const std::string& changed, bool has_facts) {
  for (const char* format : {"text", "markdown", "json"}) {
    const Outcome shown = run_doctor({"show", "--format", format, "-"}, {}, changed);
    CHECK(shown.code == 0);
    check_shows_as_text(shown);
    if (format == std::string("markdown")) {
      CHECK_LACKS(before(shown.output, "```"), "<b>");
    }
  }
  const Outcome compared = run_doctor({"diff", original, "-"}, {}, changed);
  CHECK(compared.code == 1);
  check_shows_as_text(compared);
  if (!has_facts) return;
  CHECK(run_doctor({"show", "--rejudge", "-"}, {}, changed).code == 0);
  const Outcome fleet = run_doctor({"fleet", "summarize", "--format", "html", "-"}, {}, changed);
  CHECK(fleet.code != 2);
  CHECK(fleet.errors.empty());
  CHECK_LACKS(fleet.output, "novel<b>");
}

TEST_CASE("show, diff and fleet summarize keep going on an unknown value in any enum field") {
  Strings names;
  for (const std::string& file :
       os::real_files().matching(source_path("tests/scenarios/schema-1"), "*.json")) {
    const Json report = parse_json(file_text(file));
    for (const std::string& field : enum_fields_of(report)) {
      INFO(file, " ", field);
      add_once(names, path::name(field));
      const std::string changed = with_novel_value(report, field);
      const std::string saved_again = output::report_to_json(output::report_from_json(changed));
      CHECK(parse_json(saved_again).at(Json::json_pointer(field)) == novel_value);
      check_every_reader(file, changed, report.at("facts").contains("request"));
    }
  }
  for (const std::string& name : words_of("status kind severity confidence works verdict shell")) {
    CHECK_MESSAGE(has(names, name), name);
  }
}

TEST_CASE("an unknown value is never shown as a pass") {
  const auto shown = [](const std::string& kind, const std::string& pointer) {
    return run_doctor({"show", "-"}, {}, saved_with_novel_value(kind, pointer)).output;
  };
  CHECK_LACKS(shown("validate", "/status"), "No problems");
  CHECK_CONTAINS(shown("check", "/checks/0/status"), "? GPU        novel");
  CHECK_CONTAINS(shown("inspect", "/files/0/verdict"), "  ? ");
  CHECK_CONTAINS(shown("explain", "/findings/0/severity"), "1 \"novel");

  const std::string changed = saved_with_novel_value("validate", "/facts/platform/value/container");
  const Report judged = run_doctor({"show", "--rejudge", "--json", "-"}, {}, changed).report();
  CHECK(judged.status == ReportStatus::incomplete);

  const Report report = output::report_from_json(saved_with_novel_value("validate", "/status"));
  CHECK(output::exit_code_of(report) == 3);
  CHECK(output::exit_code_of(report, {.format = output::Format::nagios}) == 3);
  CHECK(output::render(report, output::Format::nagios, {}).starts_with("CUDA UNKNOWN"));
  CHECK_LACKS(output::render(report, output::Format::npd, {}), "healthy");
}

TEST_CASE("a check or a capability that this release lacks is still shown") {
  const Report report{.capabilities = {{"graphics", {true, Works::no}}},
                      .checks = {{"gpu.present", CheckStatus::pass, "a GPU"},
                                 {"novel.links", CheckStatus::fail, "a link is down"}}};
  const std::string text = output::render(report, output::Format::text, {});
  CHECK_CONTAINS(text, "x Other      a link is down");
  CHECK_CONTAINS(text, "graphics: no.");
}

TEST_CASE("a node with an unknown value in its verdict is neither healthy nor drained") {
  CHECK(run_doctor({"fleet", "summarize", saved_path("validate")}).code == 0);
  Json report = parse_json(file_text(saved_path("validate")));
  report["findings"] = parse_json(R"([{"cause": "x", "severity": "note"}])");
  report["capabilities"] = parse_json(R"({"run": {"works": "yes"}})");
  for (const char* field : {"/status", "/kind", "/findings/0/severity", "/gpus/0/status",
                            "/checks/0/status", "/capabilities/run/works"}) {
    const std::string changed = with_novel_value(report, field);
    for (const char* format : {"text", "json", "markdown", "html", "csv"}) {
      INFO(std::string(field), " ", std::string(format));
      const Outcome outcome =
          run_doctor({"fleet", "summarize", "--format", format, "-"}, {}, changed);
      CHECK(outcome.code == 3);
      if (format != std::string("csv")) check_shows_as_text(outcome);
      for (const char* part : {"1 healthy", ",healthy,", "scontrol", "\x1b"}) {
        CHECK_LACKS(outcome.output, part);
      }
    }
  }
  const Outcome other = run_doctor({"fleet", "summarize", "-"}, {}, R"({"status": "ok"})");
  CHECK_CONTAINS(other.errors, "not a cuda-doctor report");
}

TEST_CASE("a baseline with an unknown value is used, but for a GPU whose status is unknown") {
  const Strings validate{"validate", "--json", "--skip", "health.xids"};
  Strings with_baseline = validate;
  append(with_baseline, {"--baseline", "-"});
  const Json baseline = parse_json(run_doctor(validate, fake_gpu()).output);
  const Strings fields = enum_fields_of(baseline);
  REQUIRE(has(fields, "/gpus/0/status"));
  for (const std::string& field : fields) {
    INFO(field);
    const Outcome outcome =
        run_doctor(with_baseline, fake_gpu(), with_novel_value(baseline, field));
    const bool left_out = field == "/gpus/0/status";
    CHECK(outcome.code == (left_out ? 3 : 0));
    const Report report = outcome.report();
    CHECK_CONTAINS(join(report.remarks.value(), "\n"), "novel");
    CHECK(report.record.facts.find<Request>()->validation.value().expect.baseline.empty() ==
          left_out);
  }
}

}  // namespace
}  // namespace doctor::testing
