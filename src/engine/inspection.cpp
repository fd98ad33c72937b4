#include "engine/inspection.hpp"

#include "checks/binary/coverage.hpp"
#include "checks/binary/linkage.hpp"
#include "checks/fixes/toolkit_fixes.hpp"
#include "engine/proof.hpp"
#include "knowledge/data_files.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/releases.hpp"
#include "util/path.hpp"

namespace doctor::engine {
namespace {

InspectedFile describe(const probes::Examined& examined) {
  const formats::Binary& binary = examined.binary;
  InspectedFile file{.path = examined.path, .format = binary.format};
  if (binary.kind.known()) file.format += ", " + binary.kind.str();
  for (const bool ptx : {false, true}) {
    for (const TargetCount& each : checks::count_targets(binary.code, ptx)) {
      (ptx ? file.ptx : file.cubins).push_back(each.target);
      file.counts.push_back(each);
    }
  }
  for (const FatbinGroup& group : binary.code) {
    for (const CodeTarget& target : group.targets) {
      if (target.ptx) add_once(file.ptx_versions, target.isa.str());
    }
  }
  std::ranges::copy_if(binary.needs, std::back_inserter(file.needs), knowledge::is_cuda_library);
  for (const LinkedLibrary& library : examined.linkage.value_or(Linkage{}).libraries) {
    if (knowledge::is_cuda_library(library.name)) {
      file.libraries.push_back({library.name, library.picked ? library.picked->path : ""});
    }
  }
  if (!examined.unread.empty()) file.unread.push_back({examined.path, examined.unread});
  for (const formats::FoundFile& member : examined.members) {
    if (!member.unread.empty()) file.unread.push_back({member.path, member.unread});
  }
  return file;
}

GpuCode kernels_of(const formats::Binary& binary) {
  GpuCode code;
  if (!binary.code_is_placeholder) code = binary.code;
  append(code, binary.self_loaded_code);
  return code;
}

Strings members_without_code(const probes::Examined& examined, int sm,
                             std::optional<Version> driver) {
  Strings names;
  for (const formats::FoundFile& member : examined.members) {
    if (checks::coverage_of(kernels_of(member.binary), sm, driver).verdict == CodeVerdict::none) {
      names.push_back(path::name_in_archive(member.path, examined.path));
    }
  }
  return names;
}

// For a reader who sees only the summary. Empty where all was read.
std::string remark_on_unread(const std::vector<InspectedFile>& files) {
  std::vector<UnreadPart> parts;
  for (const InspectedFile& file : files) append(parts, file.unread);
  if (parts.empty()) return {};
  std::string names = parts.front().path;
  if (parts.size() > 1) names += " and " + counted(parts.size() - 1, "other part");
  return formatted("Not read, and may hold GPU code: {}.", names);
}

Fix rebuild_for(int sm) {
  const knowledge::Architecture* gpu = knowledge::architecture(sm);
  const std::string toolkits = gpu != nullptr ? ", with " + checks::toolkits_for(*gpu) : "";
  return checks::advise(formatted("Build it again with this flag{0}, or get a build that covers "
                                  "sm_{1}. In CMake that is CMAKE_CUDA_ARCHITECTURES={1}.",
                                  toolkits, sm),
                        {formatted("nvcc -gencode arch=compute_{0},code=sm_{0} FILE.cu", sm)});
}

void judge_code(const probes::Examined& examined, const TargetGpus& targets, InspectedFile& file,
                Report& report) {
  if (!examined.unread.empty()) {
    file.reason = "can't be read: " + examined.unread;
    return;
  }
  const GpuCode code = kernels_of(examined.binary);
  if (code.empty() && !file.unread.empty()) {
    file.reason = "no verdict, as a part of it was not read";
    return;
  }
  if (code.empty()) {
    file.verdict = CodeVerdict::no_gpu_code;
    file.reason = "holds no GPU code";
    return;
  }
  file.reason = "no GPU here to judge it for; name one with --arch, such as --arch sm_90";
  for (const int sm : targets.sms) {
    const checks::Coverage coverage = checks::coverage_of(code, sm, targets.driver);
    // With several GPUs, the worst verdict stands.
    if (!file.verdict || coverage.verdict > *file.verdict) {
      file.verdict = coverage.verdict;
      file.judged_for = formatted("sm_{}", sm);
      file.reason = checks::explain_coverage(coverage, sm);
      if (!examined.binary.self_loaded_code.empty()) {
        file.reason += " (counting the fatbins among its data, which are not listed above)";
      }
      if (!file.unread.empty()) file.reason += " (going by the part that was read)";
      file.members_without_code = members_without_code(examined, sm, targets.driver);
    }
    if (auto finding =
            checks::coverage_fault(path::name(file.path), file.path, code, sm, targets.driver)) {
      report.findings.push_back(finding->fix(rebuild_for(sm)));
    }
    if (coverage.verdict == CodeVerdict::partial) {
      report.remarks->push_back(
          formatted("Some kernels of {} can't run on sm_{}. Building with -gencode "
                    "arch=compute_{},code=sm_{} would cover them.",
                    file.path, sm, sm, sm));
    }
  }
}

Fix get_library_for(const std::string& file, const std::string& library) {
  if (auto fix = checks::get_windows_library(library)) return *fix;
  const std::string package = path::name(path::parent(file));
  if (file.ends_with(".pyd") && knowledge::data_file("packages", package) != nullptr &&
      !knowledge::is_cuda_library(library)) {
    return checks::advise(
        formatted("Reinstall {}, so that it is built with the libraries that are here.", package),
        {"python -m pip install --force-reinstall --no-cache-dir --no-deps " + package});
  }
  return checks::advise(formatted(
      "Install the package that holds {}. Another version of that library will not do.", library));
}

// Many files of a folder can lack the same library.
void add_finding(Report& report, const Finding& finding) {
  Finding* same =
      first_where(report.findings, [&](const Finding& known) { return known.same_fault(finding); });
  if (same == nullptr) {
    report.findings.push_back(finding);
  } else {
    same->merge(finding);
  }
}

void judge_needs(const probes::Examined& examined, const TargetGpus& targets, const Facts& facts,
                 Report& report) {
  const std::string name = path::name(examined.path);
  const checks::LinkSubject subject{
      name, [&](const std::string& library) { return get_library_for(examined.path, library); }};
  const Linkage linkage = examined.linkage.value_or(Linkage{});
  const auto machine = Parameter<checks::DriverFacts>::from(facts);
  if (const auto finding = checks::driver_dll_fault(machine, linkage, name)) {
    add_finding(report, *finding);
  }
  for (Finding& finding : checks::linkage_faults(machine, linkage, subject)) {
    // A library may get its needs from the program that loads it.
    if (!examined.binary.format.ends_with("program") && !name.ends_with(".pyd")) {
      finding.severity = Severity::warning;
    }
    engine::spell_commands(finding, facts);
    add_finding(report, finding);
  }
  for (const std::string& file : linkage.unread) {
    add_once(*report.remarks,
             formatted("{} can't be read, so what it needs was not judged.", file));
  }
  const auto* runtime = first_where(examined.binary.needs, [](const std::string& name) {
    return knowledge::cuda_of_runtime(name).has_value();
  });
  const auto cuda = runtime != nullptr ? knowledge::cuda_of_runtime(*runtime) : std::nullopt;
  if (cuda && targets.driver && !knowledge::driver_runs(*targets.driver, *cuda)) {
    report.findings.push_back(
        Finding(Cause::driver_too_old, formatted("the driver is too old for {}", name))
            .about(SubjectKind::file, examined.path)
            .because(formatted("it needs {}, and the driver supports CUDA up to {}", *runtime,
                               *targets.driver))
            .fix(checks::advise(formatted("Upgrade the driver, or use a build for CUDA {}.",
                                          targets.driver->major))));
  }
}

}  // namespace

Report judge_files(const std::vector<probes::Examined>& files, const TargetGpus& targets,
                   const Facts& facts) {
  Report report{.kind = ReportKind::inspect,
                .host = facts.get<Platform>().value_or({}).host,
                .remarks = Strings{},
                .files = std::vector<InspectedFile>{}};
  const Missing* unknown = first_missing(facts, inputs_of<checks::Machine>().required);
  if (unknown == nullptr && targets.this_machine && facts.get<DriverApi>().is_unknown()) {
    unknown = &facts.slot(fact_id<DriverApi>).why;
  }
  const bool undecided = targets.this_machine && unknown != nullptr;
  if (undecided) {
    report.remarks->push_back("What the files need of this machine was not judged: " +
                              unknown->detail);
  }
  for (const probes::Examined& examined : files) {
    judge_code(examined, targets, report.files->emplace_back(describe(examined)), report);
    if (targets.this_machine && !undecided) judge_needs(examined, targets, facts, report);
  }
  const std::string unread = remark_on_unread(*report.files);
  if (!unread.empty()) report.remarks->push_back(unread);
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  if (!report.findings.empty() || !report.remarks->empty()) report.status = ReportStatus::warnings;
  if (undecided || !unread.empty() ||
      std::ranges::any_of(*report.files, [](const InspectedFile& file) { return !file.verdict; })) {
    report.status = ReportStatus::incomplete;
  }
  if (!report.findings.empty() && report.findings.front().severity == Severity::error) {
    report.status = ReportStatus::broken;
  }
  return report;
}

}  // namespace doctor::engine
