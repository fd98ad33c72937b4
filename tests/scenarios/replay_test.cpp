#include "engine/assessment.hpp"
#include "os/files.hpp"
#include "output/redaction.hpp"
#include "output/report_json.hpp"
#include "support/support.hpp"
#include "util/path.hpp"

namespace doctor::testing {
namespace {

std::string proven_fixes(const Report& report) {
  Strings commands;
  for (const Finding& finding : report.findings) {
    for (const Fix& fix : finding.fixes) {
      if (fix.verified) append(commands, fix.commands);
    }
  }
  return join(commands, "\n");
}

// The scripts in tests/gpu saved those from a real GPU, and tests/windows the others; each was held
// to its cause there.
TEST_CASE("reports from a real GPU and from Windows are judged as they were there") {
  Strings files;
  for (const char* folder : {"hopper", "windows"}) {
    const Strings saved =
        os::real_files().matching(source_path("tests/scenarios"), formatted("{}/*.json", folder));
    REQUIRE(!saved.empty());
    append(files, saved);
  }
  for (const std::string& file : files) {
    INFO(file);
    const Report saved = output::report_from_json(file_text(file));
    const Report again = output::redacted(engine::assess(saved.record));
    CHECK(faults(again) == faults(saved));
    CHECK(faults(again).empty() == path::name(file).starts_with("healthy"));
    CHECK(again.status == saved.status);
    CHECK(proven_fixes(again) == proven_fixes(saved));
    for (const CheckResult& check : saved.checks) CHECK(status_of(again, check.id) == check.status);
  }
}

TEST_CASE("beside a proven change of a variable, no advice unsets all of it") {
  const Report saved = output::report_from_json(
      file_text(source_path("tests/scenarios/hopper/run-empty-cudnn.json")));
  const Finding finding = engine::assess(saved.record).findings.at(0);
  CHECK(finding.fixes.at(0).verified);
  CHECK_LACKS(all_text(finding), "unset LD_LIBRARY_PATH");
}

}  // namespace
}  // namespace doctor::testing
