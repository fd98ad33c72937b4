#include "support/support.hpp"

#include <cstdlib>
#include <filesystem>

#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/running_process.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "output/exit_code.hpp"
#include "output/report_json.hpp"
#include "util/path.hpp"
#include "util/shell.hpp"

namespace doctor::testing {
namespace {

std::filesystem::path from_utf8(const std::string& path) {
  return std::u8string(path.begin(), path.end());
}

std::string own_variable(const std::string& name) {
  return os::Environment::of_this_process().value(name);
}

std::string on_own_path(const std::string& name) {
  return os::real_files().find_program(name, os::Environment::of_this_process().entries("PATH"));
}

std::string present_or_skipped(const std::string& path, const std::string& what) {
  if (path.empty() || !os::real_files().exists(path)) skip("needs " + what);
  return path;
}

std::string shell_words(const Strings& words) {
  Strings spelled;
  for (const std::string& word : words) spelled.push_back(shell_word(Shell::bash, word));
  return join(spelled, " ");
}

}  // namespace

std::string whole_path(const std::string& path) {
  if (!os::on_windows || !path.starts_with('/')) return path;
  return "Z:" + replace_all(path, "/", "\\");
}

std::string source_path(const std::string& relative) {
  return whole_path(DOCTOR_SOURCE_DIR "/" + relative);
}

std::string build_path(const std::string& relative) {
  return whole_path(DOCTOR_BUILD_DIR "/" + relative);
}

std::string doctor_path() { return build_path(os::program_file("cuda-doctor")); }

std::string shared_path(const std::string& relative) {
  return present_or_skipped(source_path("../shared/" + relative), "../shared/" + relative);
}

std::string lab_folder() {
  return or_else(own_variable("DOCTOR_LAB"), own_variable("HOME") + "/.cache/cuda-doctor/lab");
}

std::string lab_path(const std::string& relative) {
  return present_or_skipped(whole_path(path::join(lab_folder(), relative)),
                            relative + " from ./dev lab");
}

std::string program_path(const std::string& name) {
  return present_or_skipped(on_own_path(name), name);
}

std::string toolkit_of(const std::string& nvcc) {
  const os::Files& files = os::real_files();
  const Outcome plan = run_program({files.real_path(nvcc), "--dryrun", "-E", "-x", "cu", "none"});
  const std::string bin(before(after(plan.errors, "#$ _HERE_="), "\n"));
  REQUIRE_MESSAGE(!bin.empty(), nvcc, " did not say where it is: ", plan.errors);
  return path::parent(files.real_path(bin));
}

std::string real_toolkit() {
  const std::string nvcc = on_own_path("nvcc");
  return nvcc.empty() ? lab_path("cuda-13.0") : toolkit_of(nvcc);
}

std::string file_text(const std::string& path) { return os::real_files().text(path, 1U << 30); }

TempDir::TempDir() : path_(os::make_scratch_folder(os::on_windows ? "C:\\" : "/tmp").value_or("")) {
  if (path_.empty()) throw std::runtime_error("no temporary folder");
  std::filesystem::permissions(from_utf8(path_), std::filesystem::perms(0755));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has converted this path already.
TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(from_utf8(path_), ignored);
}

std::string TempDir::folder(const std::string& relative) const {
  std::string whole = path::tidy(path::join(path_, relative));
  std::filesystem::create_directories(from_utf8(whole));
  return whole;
}

std::string TempDir::file(const std::string& relative, std::string_view bytes) const {
  std::string whole = path::join(folder(path::parent(relative)), path::name(relative));
  std::filesystem::remove(from_utf8(whole));
  os::replace_file(whole, bytes, os::Durability::none);
  return whole;
}

std::string TempDir::script(const std::string& relative, const std::string& shell_code) const {
  std::string whole = file(relative, "#!/bin/sh\n" + shell_code + "\n");
  std::filesystem::permissions(from_utf8(whole), std::filesystem::perms(0755));
  return whole;
}

std::string TempDir::link(const std::string& relative, const std::string& target) const {
  std::string whole = path::join(folder(path::parent(relative)), path::name(relative));
  std::filesystem::remove(from_utf8(whole));
  std::filesystem::create_symlink(target, whole);
  return whole;
}

Variables operator+(Variables base, const Variables& more) {
  for (const auto& [name, value] : more) base[name] = value;
  return base;
}

Report Outcome::report() const {
  INFO("exit ", code, ": ", errors);
  REQUIRE(output.starts_with("{"));
  return output::report_from_json(output);
}

Outcome run_program(const Strings& arguments, const Variables& variables, std::string_view input) {
  const auto done =
      os::run({arguments, {variables}}, Deadline(Milliseconds(300'000)), input, 1U << 28);
  // Most tests look at the code alone, which does not say why.
  if (done.exit.code == os::RunningProcess::cannot_start) MESSAGE("not started: ", done.errors);
  int code = done.exit.code;
  if (done.exit.signal != 0) code = 128 + done.exit.signal;
  if (done.exit.timed_out) code = -1;
  return {code, done.output, done.errors};
}

Outcome run_doctor(const Strings& arguments, const Variables& variables, std::string_view input) {
  Strings command{doctor_path()};
  append(command, arguments);
  return run_program(command, variables, input);
}

Outcome run_in_bash(const std::string& code, const Variables& variables) {
  return run_program(
      {"/bin/bash", "-c", "doctor() { \"$0\" \"$@\"; }\n" + code, build_path("cuda-doctor")},
      variables);
}

Outcome run_powershell(const std::string& script) {
  const std::string pwsh = lab_path("powershell/bin/pwsh");
  const TempDir dir;
  const Variables variables{
      {"HOME", dir.path()},
      {"PATH", "/usr/bin:/bin"},
      {"LANG", "C.UTF-8"},
      // For the builds of PowerShell that do not bring their own .NET.
      {"DOTNET_ROOT", path::tidy(pwsh + "/../../lib/dotnet")},
      {"POWERSHELL_TELEMETRY_OPTOUT", "1"},
      {"POWERSHELL_UPDATECHECK", "Off"},
  };
  return run_program({pwsh, "-NoProfile", dir.file("s.ps1", script)}, variables);
}

Report checked(const Strings& arguments, const Variables& variables) {
  Strings all{"--json", "--no-redact"};
  append(all, arguments);
  const Outcome outcome = run_doctor(all, variables);
  Report report = outcome.report();
  CHECK(outcome.code == output::exit_code_of(report));
  return report;
}

Report watched(const Strings& arguments, const Variables& variables) {
  const TempDir dir;
  const std::string file = path::join(dir.path(), "report.json");
  Strings all{"run", "--no-redact", "-o", file};
  append(all, arguments);
  const Outcome outcome = run_doctor(all, variables);
  INFO(outcome.errors);
  Report report = output::report_from_json(file_text(file));
  REQUIRE(report.command);
  CHECK(outcome.code == report.command->exit_code);
  return report;
}

Report checked_after_fixes(const Report& report, const Strings& arguments,
                           const Variables& variables) {
  Strings lines;
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::note) continue;
    REQUIRE_MESSAGE(finding.fixes.at(0).verified, all_text(finding));
    append(lines, finding.fixes.front().commands);
  }
  return run_in_bash(join(lines, "\n") + "\ndoctor --json --no-redact " + shell_words(arguments),
                     variables)
      .report();
}

Variables fake_gpu() {
  return {{"PATH", "/usr/bin:/bin"},
          {"LD_LIBRARY_PATH", build_path("tests/fakes/driver")},
          {"CUDA_DOCTOR_KEEP", "FAKE_*"}};
}

std::string many_times(std::string_view piece, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += piece;
  return text;
}

Variables fake_gpu_with(const std::string& toolkit) {
  const std::string runtime = build_path("tests/fakes/runtime");
  return fake_gpu() +
         Variables{
             {"PATH", toolkit + "/bin:/usr/bin:/bin"},
             {"CUDA_HOME", toolkit},
             {"NVCC_APPEND_FLAGS",
              formatted("--cudart none -L{0} -lfake_cudart -Xlinker -rpath={0}", runtime)},
         };
}

std::string faults(const Report& report) {
  Strings causes;
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::note) causes.push_back(finding.cause);
  }
  return join(causes, " ");
}

CheckStatus status_of(const Report& report, std::string_view check) {
  const auto* result =
      first_where(report.checks, [&](const CheckResult& each) { return each.id == check; });
  if (result == nullptr) throw std::runtime_error("the report has no check " + std::string(check));
  return result->status;
}

void check_containment(std::string_view text, std::string_view part, bool expected,
                       const char* file, int line) {
  CHECK_MESSAGE(contains(text, part) == expected,
                formatted("{}:{}: {} {} {}", file, line, shortened(text, 2000),
                          expected ? "lacks" : "holds", part));
}

std::string all_text(const Finding& finding) {
  Strings parts{finding.cause, finding.summary};
  for (const Subject& subject : finding.subjects) parts.push_back(subject.id);
  append(parts, finding.evidence);
  for (const Fix& fix : finding.fixes) {
    parts.push_back(fix.description);
    append(parts, fix.commands);
  }
  return join(parts, "\n");
}

}  // namespace doctor::testing
