#include "output/render.hpp"
#include "output/report_json.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

using output::Format;

Finding fault_on(const std::string& pci, const std::string& summary) {
  return Finding("gpu-hardware-fault", summary).about(GpuId(pci));
}

TEST_CASE("a yes from inspection says so, within 80 columns") {
  Report report;
  for (const char* name : {"run", "build", "python"}) {
    report.capabilities[name] = {true, Works::yes, Basis::inspected};
  }
  for (const std::string& line : split(output::render(report, Format::text, {}), '\n')) {
    CHECK(line.size() <= 80);
  }
  report.capabilities["run"].basis = Basis::ran;
  report.capabilities["build"].works = Works::no;
  for (const Format format : {Format::text, Format::markdown}) {
    CHECK_CONTAINS(output::render(report, format, {.quiet = true}),
                   "only inspected. To try them: cuda-doctor --import");
  }
  report.capabilities["python"].basis.reset();
  CHECK_LACKS(output::render(report, Format::text, {}), "inspect");
}

TEST_CASE("a site's fix comes first, and the proven one behind it still shows") {
  const Fix of_site{.description = "Load the module.", .commands = {"module load cuda"}};
  const Fix proven{.commands = {"unset CUDA_HOME"}, .verified = true, .proof = "it then works"};
  const Report report{.findings = {Finding("no-gpu", "x").fix(of_site).fix(proven)}};
  for (const Format format : {Format::text, Format::markdown}) {
    const std::string page = output::render(report, format, {.live = false});
    CHECK_CONTAINS(before(page, "Or (tried: it then works)"), "module load cuda");
    CHECK_CONTAINS(after(page, "Or (tried: it then works)"), "unset CUDA_HOME");
  }
}

TEST_CASE("what a short form leaves out is counted") {
  Report report{.status = ReportStatus::broken};
  report.findings = {fault_on("0000:01:00.0", std::string(100, 'a')),
                     fault_on("0000:02:00.0", "b")};
  CHECK_CONTAINS(output::render(report, Format::nagios, {}), "a (+1 more) | time");
  CHECK(output::render(report, Format::npd, {}) ==
        "gpu-hardware-fault: " + std::string(41, 'a') + "[59 cut] (+1 more)\n");

  report.findings = {Finding("no-gpu", "x").as(Severity::note).because("one").because("two")};
  CHECK_CONTAINS(output::render(report, Format::text, {}), "x (-v shows 2 details)");
  CHECK_CONTAINS(output::render(report, Format::text, {.verbose = true}), "two");
}

TEST_CASE("a file's targets show without their counts too") {
  const Report report{.files = std::vector<InspectedFile>{{.cubins = {"sm_80", "sm_90"}}}};
  CHECK_CONTAINS(output::render(report, Format::text, {}), "sm_80 sm_90");
}

TEST_CASE("diff sees a second GPU with the same fault, but not another name for the first") {
  const TempDir dir;
  const auto saved = [&](const std::string& name, const std::vector<Finding>& findings) {
    return dir.file(name, output::report_to_json({.findings = findings}));
  };
  const std::string one = saved("one", {fault_on("00000000:3B:00.0", "first")});
  const std::string two =
      saved("two", {fault_on("0000:01:00.0", "second"), fault_on("0000:3b:00.0", "first")});
  const auto differences = run_doctor({"diff", "--json", one, two}).report().differences.value();
  REQUIRE(differences.size() == 1);
  CHECK(differences[0].b == "second");
  CHECK(run_doctor({"diff", one, saved("other", {fault_on("0000:01:00.0", "first")})}).code == 0);
}

}  // namespace
}  // namespace doctor::testing
