#include <random>

#include "model/left_out.hpp"
#include "os/files.hpp"
#include "output/markdown.hpp"
#include "output/pasted_report.hpp"
#include "output/report_json.hpp"
#include "support/support.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace doctor::testing {
namespace {

Report real_report(const std::string& name) {
  return output::report_from_json(file_text(source_path("tests/scenarios/" + name + ".json")));
}

std::size_t times_in(std::string_view text, std::string_view part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

/// The ticket as a browser sends it.
std::string sent_ticket(const Report& report) {
  std::string ticket = replace_all(output::as_markdown(report), "\n", "\r\n");
  CHECK(ticket.size() <= 65'536 - 4096);
  CHECK(valid_utf8(ticket).size() == ticket.size());
  return ticket;
}

/// The HTML of GitHub's own renderer, with only what shows before a fold is opened.
std::string html_in_view(const std::string& markdown) {
  const std::string html =
      run_program({program_path("cmark-gfm"), "--unsafe", "-e", "table", "-e", "strikethrough"}, {},
                  markdown)
          .output;
  for (const char* tag : {"<script", "<img", "<a ", "<h1", "<del"}) CHECK_LACKS(html, tag);
  std::string in_view;
  std::vector<bool> folds_are_open;
  for (const auto line : lines_of(html)) {
    if (!has(folds_are_open, false)) in_view.append(line) += '\n';
    if (line.starts_with("<details")) folds_are_open.push_back(line.starts_with("<details open"));
    if (!line.starts_with("</details>")) continue;
    REQUIRE_FALSE(folds_are_open.empty());
    folds_are_open.pop_back();
  }
  CHECK(folds_are_open.empty());
  return in_view;
}

Strings sorted_causes(const Report& report) {
  Strings causes;
  for (const Finding& each : report.findings) {
    causes.push_back(formatted("{} {}", each.severity, each.cause));
  }
  std::ranges::sort(causes);
  return causes;
}

std::vector<Finding> numbered_findings(std::size_t count) {
  std::vector<Finding> findings;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string file = formatted("/opt/project/lib/libpart{}.so", i);
    Finding finding(i % 2 == 0 ? "no-kernel-image" : "library-missing", file + " can't run here");
    finding.about(SubjectKind::file, file).because("it holds code for sm_80 only: " + file);
    findings.push_back(finding.fix(Fix{"Build it again.", {"make clean", "make ARCH=sm_90"}}));
  }
  return findings;
}

/// Grows real reports in every direction.
class ReportGrower {
 public:
  explicit ReportGrower(unsigned seed) : random_(seed) {}

  Report grown(const Report& real) {
    Json json = output::report_as_json(real);
    spare_bytes_ = 400'000;
    grow(json, "");
    Report report = output::report_from_json(json_text(json));
    for (std::size_t left = one_of({0, 0, 3, 40, 300}); left > 0; --left) {
      Finding finding(formatted("cause-{}", random_() % 20), text());
      finding.about(SubjectKind::file, text()).because(text());
      const std::string command = formatted("rm -r /tmp/{}/done", many_times("x", size()));
      report.findings.push_back(finding.fix(Fix{text(), {"cd /tmp", command}}));
    }
    return report;
  }

 private:
  std::size_t one_of(const std::vector<std::size_t>& choices) {
    return choices[random_() % choices.size()];
  }

  std::size_t size() {
    const std::size_t bytes = std::min(one_of({3, 3, 9, 9, 70, 300, 3000, 70'000}), spare_bytes_);
    spare_bytes_ -= bytes;
    return bytes + 1;
  }

  std::string text() {
    const Strings pieces{
        "/opt/a:", "`",      "<",          "&",     "\x01",       "\n",
        "\r\n",    "\u6F22", "\U0001F600", "\"\\",  "</details>", "\n```",
        "_*",      "[a](b)", "<img>",      "~~a~~", "|",          R"({"schema_version":1})"};
    const std::string& piece = pieces[random_() % pieces.size()];
    return many_times(piece, size() / piece.size() + 1);
  }

  void grow(Json& json, const std::string& name) {
    // These must keep their form to be read, or are compared afterwards.
    if (is_one_of(name, {"cause", "commands", "trials", "severity"})) return;
    if (json.is_string() && random_() % 12 == 0) json = json.get<std::string>() + text();
    if (!json.is_structured()) return;
    for (const auto& item : json.items()) grow(item.value(), item.key());
    if (!json.is_array() || json.empty() || random_() % 6 != 0) return;
    const Json first = json.front();
    const std::size_t bytes = json_text(first).size();
    for (std::size_t left = size() * 4 / bytes; left > 0; --left) json.push_back(first);
  }

  std::mt19937 random_;
  std::size_t spare_bytes_ = 0;
};

void check_commands_are_whole(const Report& report, const std::string& ticket) {
  std::vector<Strings> whole{{}};
  for (const Finding& finding : report.findings) {
    for (const Fix& fix : finding.fixes) add_once(whole, fix.commands);
  }
  for (const Finding& finding : output::report_in(ticket).findings) {
    for (const Fix& fix : finding.fixes) CHECK(has(whole, fix.commands));
  }
  const std::string page = replace_all(ticket, "\r\n", "\n");
  for (std::string_view rest = after(page, "\n```sh\n"); !rest.empty();
       rest = after(rest, "\n```sh\n")) {
    CHECK(has(whole, split(before(rest, "\n```"), '\n')));
  }
}

TEST_CASE("any report fits in an issue, renders as text, and gives back each finding") {
  const Strings kinds = words_of(
      "schema-1/check schema-1/diff schema-1/explain schema-1/fleet schema-1/inspect "
      "schema-1/list schema-1/run schema-1/validate hopper/healthy-run "
      "windows/cl-off-path");
  for (unsigned seed = 0; seed < 30; ++seed) {
    INFO(seed);
    const Report report = ReportGrower(seed).grown(real_report(kinds[seed % kinds.size()]));
    const std::string ticket = sent_ticket(report);
    const Report read = output::report_in(ticket);
    CHECK(sorted_causes(read) == sorted_causes(report));
    // Nothing is lost in silence.
    const bool is_whole = output::report_to_json_line(read) == output::report_to_json_line(report);
    CHECK(is_whole == !read.left_out);
    check_commands_are_whole(report, ticket);
    const std::string in_view = html_in_view(ticket);
    CHECK_CONTAINS(in_view, "for cuda-doctor show</summary>");
    CHECK(contains(in_view, "to fit in a ticket") == !is_whole);
    CHECK(times_in(in_view, "\n") <= 70);
    const std::string brief = output::as_short_markdown(report);
    CHECK(brief.size() + times_in(brief, "\n") <= 65'536 - 4096);
  }
}

TEST_CASE("a ticket fits where every text is long and grows when it is escaped") {
  for (const char* kind : {"fleet", "run", "validate"}) {
    INFO(kind);
    Json json = output::report_as_json(real_report(formatted("schema-1/{}", kind)));
    json.erase("facts");
    json = with_strings(json, [](std::string_view) { return many_times("<\x01`", 300); });
    for (int i = 0; i < 200; ++i) {
      json["capabilities"][formatted("{}{}", i, std::string(300, '<'))] = {{"needed", true}};
    }
    const Report report = output::report_from_json(json_text(json));
    CHECK(output::report_in(sent_ticket(report)).findings.size() == report.findings.size());
  }
}

TEST_CASE("a ticket opens with the verdict, the versions and the fix") {
  const std::string stub = html_in_view(sent_ticket(real_report("hopper/stub")));
  for (const char* part : {"check: broken", "Run CUDA programs: no.", "580.178.04, but a stub",
                           "CUDA 13.0 in /usr/local", "gcc 13.3", "ubuntu 24.04",
                           "driver-stub-loaded", "export LD_LIBRARY_PATH="}) {
    CHECK_CONTAINS(stub, part);
  }
  const std::string run = html_in_view(sent_ticket(real_report("hopper/run-cuda-device")));
  for (const char* part : {"try_known-cuda-device.py</code>", "exit code 1", "(sm_90)",
                           "supports CUDA 13.0", "torch 2.11.0+cu130", "NVIDIA wheels"}) {
    CHECK_CONTAINS(run, part);
  }
  const std::string log =
      "| NVIDIA-SMI 535.54.03  Driver Version: 535.54.03  CUDA Version: 12.2 |\n"
      "CUDA error: no kernel image is available for execution on the device\n";
  CHECK_CONTAINS(
      html_in_view(run_doctor({"explain", "--offline", "--format", "markdown"}, {}, log).output),
      "driver 535.54.03 (for CUDA 12.2)");

  Report unread = real_report("hopper/healthy");
  unread.record.facts.set(Observed<Toolkits>(Missing{Reason::timed_out}));
  CHECK_CONTAINS(sent_ticket(unread), "**Toolkit:** not known (timed-out)");
}

TEST_CASE("real machines keep their whole report, which takes one screen") {
  for (const std::string& name :
       words_of("healthy-python-scan healthy-python healthy-exercises numba-numpy-too-new "
                "three-at-once cmake-flags run-cuda-device healthy-validate-all-reduce")) {
    INFO(name);
    const Report report = real_report("hopper/" + name);
    const std::string ticket = sent_ticket(report);
    CHECK(output::report_to_json(output::report_in(ticket)) == output::report_to_json(report));
    CHECK(times_in(html_in_view(ticket), "\n") <= 45);
  }
}

TEST_CASE("findings give way last, and their causes last of all") {
  Report report = real_report("hopper/healthy-python-scan");
  report.findings = numbered_findings(250);
  Report read = output::report_in(sent_ticket(report));
  REQUIRE(read.findings.size() == 250);
  CHECK(read.findings.back().summary == report.findings.back().summary);
  CHECK(read.findings.back().subjects == report.findings.back().subjects);
  CHECK(read.findings.back().fixes == report.findings.back().fixes);

  report.findings = numbered_findings(2000);
  const std::string ticket = sent_ticket(report);
  CHECK_CONTAINS(html_in_view(ticket), "1994 more findings");
  read = output::report_in(ticket);
  CHECK(sorted_causes(read) == sorted_causes(report));
  CHECK(read.findings.front().fixes == report.findings.front().fixes);
  const auto without_summary = std::ranges::count(read.findings, "", &Finding::summary);
  CHECK(read.left_out.value().at("findings.summary") == without_summary);
}

TEST_CASE("findings that find no room are counted, and are no difference") {
  Report report{.status = ReportStatus::broken};
  for (int i = 0; i < 1000; ++i) report.findings.emplace_back(formatted("site-{}", i), "x");
  const std::string ticket = sent_ticket(report);
  const Report read = output::report_in(ticket);
  CHECK(read.findings.size() > 300);
  CHECK(read.findings.size() + read.left_out.value().at("findings") == 1000);
  const TempDir dir;
  const Outcome compared =
      run_doctor({"diff", dir.file("a.json", output::report_to_json(report)), "-"}, {}, ticket);
  CHECK(compared.code == 3);
  CHECK_CONTAINS(compared.output, "No verdict");
}

TEST_CASE("of thousands of files, a ticket keeps the one that can't run") {
  Report report{.kind = ReportKind::inspect, .files = std::vector<InspectedFile>(2000)};
  for (InspectedFile& file : *report.files) {
    file = {.path = "lib/a.so", .verdict = CodeVerdict::native};
  }
  report.files->back() = {.path = "lib/last.so", .verdict = CodeVerdict::none};
  const Report read = output::report_in(sent_ticket(report));
  CHECK(read.files.value().back().path == "lib/last.so");
  CHECK(read.files->size() + read.left_out.value().at("files") == 2000);
}

TEST_CASE("a ticket that lost facts is not judged again, and diff compares what it has") {
  const std::string whole = source_path("tests/scenarios/hopper/import-two-faults.json");
  const std::string ticket = run_doctor({"show", "--format", "markdown", whole}).output;
  CHECK(output::report_in(ticket).findings.front().fixes ==
        real_report("hopper/import-two-faults").findings.front().fixes);
  // The loss stays known in whatever form the ticket is saved next.
  for (const char* format : {"json", "markdown"}) {
    const std::string saved = run_doctor({"show", "--format", format, "-"}, {}, ticket).output;
    const Outcome judged = run_doctor({"show", "--rejudge", "-"}, {}, saved);
    CHECK(judged.code == 2);
    CHECK_CONTAINS(judged.errors, "trials of fixes (1)");
    CHECK_CONTAINS(judged.errors, "-o report.json");
  }
  CHECK_CONTAINS(run_doctor({"show", "-"}, {}, ticket).output, "Left out or cut short");
  CHECK(run_doctor({"diff", whole, "-"}, {}, ticket).code == 0);
  const std::string other = source_path("tests/scenarios/hopper/healthy-exercises.json");
  CHECK(run_doctor({"diff", other, "-"}, {}, ticket).output ==
        run_doctor({"diff", other, whole}).output);
}

TEST_CASE("a ticket that lost only words is judged again as the whole report is") {
  Report report = real_report("hopper/three-at-once");
  report.findings.front().because(std::string(100'000, 'x'));
  const std::string ticket = sent_ticket(report);
  CHECK(output::report_in(ticket).left_out == LeftOut{{"findings.evidence", 1}});
  const Strings rejudge{"show", "--rejudge", "--json", "-"};
  CHECK(run_doctor(rejudge, {}, ticket).output ==
        run_doctor(rejudge, {}, output::report_to_json(report)).output);
}

TEST_CASE("a search path of 100 KB costs a ticket that variable and its fix, and no more") {
  const TempDir dir;
  Variables variables = fake_gpu();
  std::string& folders = variables["LD_LIBRARY_PATH"];
  folders = build_path("tests/fakes/stubs") + ":" + folders;
  for (int i = 0; i < 500; ++i) folders += formatted(":/opt/{}/{}", i, std::string(200, 'x'));
  const std::string json = dir.path() + "/report.json";
  run_doctor({"--quick", "-o", json}, variables);
  const std::string ticket = run_doctor({"--quick", "--format", "markdown"}, variables).output;
  CHECK(ticket.size() < 65'536 - 4096);
  CHECK_LACKS(ticket, "export LD_LIBRARY_PATH");
  const Report read = output::report_in(ticket);
  REQUIRE(faults(read) == "driver-stub-loaded");
  CHECK(read.findings[0].fixes.at(0).environment.empty());
  CHECK_CONTAINS(read.findings[0].fixes.at(0).description, "did not fit");
  const Outcome compared = run_doctor({"diff", "--json", json, "-"}, {}, ticket);
  CHECK(compared.code == 3);
  CHECK(compared.report().differences.value().empty());
  CHECK_CONTAINS(compared.output, "ticket B had no room for it: long variables (1)");
}

TEST_CASE("a command that a text quotes does not run once it is cut") {
  const std::string cut = cut_short("echo ran; echo " + std::string(100, 'x'), 20);
  const Outcome outcome = run_program({"/bin/sh", "-c", cut});
  CHECK(outcome.code != 0);
  CHECK(outcome.output.empty());
}

TEST_CASE("repeats that are wrong, or unfold without end, are refused") {
  for (const auto& [findings, reason] : {std::pair{R"({"like": 0})", "not before it"},
                                         {R"({"cause": "a", "times": 1e15})", "unfold to more"},
                                         {R"({"times": "2"})", "expected a whole number"}}) {
    const std::string json = formatted(
        R"({{"schema_version": 1, "kind": "check", "status": "broken", "findings": [{}]}})",
        findings);
    const Outcome outcome = run_doctor({"show", "-"}, {}, json);
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.errors, reason);
  }
}

/// As GitHub writes it: each field's label as a heading, and then its answer.
std::string issue_from(const std::string& form, const std::string& ticket) {
  const std::string own_words = many_times("My config has {\"schema_version\": 7} in it.\n", 30);
  std::string body;
  for (std::string_view rest = after(form, "  - type: "); !rest.empty();
       rest = after(rest, "  - type: ")) {
    const std::string_view field = before(rest, "  - type: ");
    if (field.starts_with("markdown")) continue;
    std::string answer = value_of_key(field, "id", ':') == "ticket" ? ticket : own_words;
    if (const std::string language = value_of_key(field, "render", ':'); !language.empty()) {
      answer = formatted("```{}\n{}\n```", language, answer);
    }
    body += formatted("### {}\n\n{}\n\n", value_of_key(field, "label", ':'), trim(answer));
  }
  return replace_all(body, "\n", "\r\n");
}

TEST_CASE("show reads the issue that each form makes of a full ticket") {
  Strings forms = os::real_files().matching(source_path(".github/ISSUE_TEMPLATE"), "*.yml");
  REQUIRE(forms.size() >= 2);
  forms.push_back(source_path("packaging/github/gpu-problem.yml"));
  Report report = real_report("hopper/stub");
  append(report.findings, numbered_findings(300));
  const std::string ticket = output::as_markdown(report);
  CHECK(ticket.size() > 58'000);
  for (const std::string& form : forms) {
    INFO(form);
    const std::string issue = issue_from(file_text(form), ticket);
    CHECK(issue.size() <= 65'536);
    CHECK_CONTAINS(html_in_view(issue), "<h3>cuda-doctor check: broken</h3>");
    CHECK(sorted_causes(run_doctor({"show", "--json", "-"}, {}, issue).report()) ==
          sorted_causes(report));
  }
}

}  // namespace
}  // namespace doctor::testing
