#include "checks/command/loaded_libraries.hpp"

#include "checks/fixes/fixes.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {
namespace {

void blame_loaded(Finding& finding, const LoadedLibrary& library, std::string_view what) {
  const LibraryFile& file = library.file;
  if (file.comes_from_variable()) return blame_library(finding, file, what);
  finding.about(SubjectKind::file, file.path)
      .because(formatted("the program loaded {}: {}", what, file.path));
  if (library.named_by.empty()) return;
  finding.about(SubjectKind::file, library.named_by)
      .because(formatted("{} of {} names that folder", found_through(file), library.named_by));
}

// The driver that other programs get in this shell, where it works.
std::string working_driver(const DriverFacts& facts) {
  return facts.driver && facts.driver->works() ? facts.driver->loaded_path : "";
}

Finding wrong_driver(const DriverFacts& facts, Finding finding, const LoadedLibrary& library,
                     std::string_view what) {
  const LibraryFile& file = library.file;
  blame_loaded(finding, library, what);
  if (file.comes_from_variable()) return finding.fix(stop_loading(facts, file, what));
  const std::string real = working_driver(facts);
  if (!real.empty()) finding.because("other programs get the driver that works: " + real);
  // LD_LIBRARY_PATH outranks a RUNPATH. Only a preload outranks anything else.
  if (!real.empty() && file.origin == LibraryOrigin::runpath) {
    finding.fix(put_first(facts.session, "Put the real driver's folder first.", "LD_LIBRARY_PATH",
                          path::parent(real)));
  } else if (!real.empty()) {
    finding.fix(put_first(facts.session, "Load the real driver first.", "LD_PRELOAD", real));
  }
  const std::string folder = path::parent(file.path);
  if (!real.empty()) finding.fixes.front().lasting = "To make it last, do as said below.";
  if (library.named_by.empty()) {
    return finding.fix(advise(formatted(
        "Look for {} in the program and in the scripts that start it, and take it out.", folder)));
  }
  return finding.fix(
      advise(formatted("Link {} again without -rpath {}.", library.named_by, folder)));
}

std::optional<Finding> driver_fault(const DriverFacts& facts, const WatchedCommand& command,
                                    const Symptoms& symptoms, const LoadedLibrary& driver) {
  if (driver.file.stub) {
    Finding stub(Cause::driver_stub_loaded, "the program loads a link-time stub, not the driver");
    return wrong_driver(facts, stub, driver, "the stub");
  }
  const int code = init_error_of(command).value_or(0);
  const std::string logged =
      "the driver's own log says: " + line_with(command.driver_log, {"cuInit"});
  const std::string what =
      driver.file.version.empty() ? "that library" : "driver library " + driver.file.version;
  Finding mismatch(Cause::driver_kernel_mismatch,
                   "the program loads a driver library that does not fit the kernel module");
  if (code == knowledge::driver_mismatch) {
    return wrong_driver(facts, mismatch.because(logged), driver, what);
  }
  if (code == knowledge::compat_unsupported) {
    Finding compat(Cause::forward_compat_unsupported,
                   "the program loads a forward-compatibility driver that can't be used here");
    return wrong_driver(facts, compat.because(logged), driver, what);
  }
  const bool is_shells_driver = driver.file.real_path == facts.library_in_use().real_path;
  if (working_driver(facts).empty() || command.used_gpu == GpuUse::yes) return std::nullopt;
  const bool only_output_tells =
      command.driver_log.empty() && !command.started_driver && is_shells_driver;
  if (code == knowledge::no_device || (only_output_tells && symptoms.finds_no_device)) {
    return Finding(Cause::devices_hidden, "the program hides the GPUs from itself")
        .as(Confidence::likely)
        .because(code != 0 ? logged : "it says that it finds no GPU")
        .because("other programs in this shell do see a GPU")
        .fix(advise("Look for CUDA_VISIBLE_DEVICES in the program and in the scripts that start "
                    "it. GPUs are counted from 0."));
  }
  // Older drivers keep no log.
  const std::string working = facts.library_in_use().version;
  const bool differs =
      !driver.file.version.empty() && !working.empty() && driver.file.version != working;
  if (!differs || command.started_driver || code != 0) return std::nullopt;
  return wrong_driver(facts, mismatch.as(Confidence::likely), driver, what);
}

// The parts of cuDNN call each other by private names, so all must be of one release.
std::optional<Finding> second_copy(const Machine& machine, const LoadedTogether& process,
                                   const knowledge::NvidiaLibrary& kind) {
  std::map<std::string, const LoadedLibrary*> by_folder;
  for (const LoadedLibrary& library : process.libraries) {
    const std::string name = path::name(library.file.path);
    // A name with a dash is a plugin's, such as libnccl-net.so.
    if (knowledge::nvidia_library(name) != &kind || contains(name, '-')) continue;
    by_folder.emplace(path::parent(library.file.real_path), &library);
  }
  if (by_folder.size() < 2) return std::nullopt;
  Finding finding(
      Cause::library_version_conflict,
      formatted("the program loads lib{} from {} folders", kind.start, by_folder.size()));
  for (const auto& [folder, library] : by_folder) {
    const std::string& version = library->file.version;
    blame_loaded(finding, *library, contains(version, '.') ? "version " + version : "one copy");
    if (library->file.comes_from_variable()) {
      finding.fix(stop_loading(machine, library->file, "the second copy"));
    }
  }
  return finding.as(Confidence::likely)
      .fix(advise("Keep one of them: the one that the program or its package came with."));
}

}  // namespace

std::vector<Finding> faults_in_loaded_libraries(const DriverFacts& facts,
                                                const WatchedCommand& command,
                                                const Symptoms& symptoms) {
  std::vector<Finding> findings;
  const auto add = [&](const std::optional<Finding>& finding) {
    const auto is_same = [&](const Finding& known) { return known.same_fault(*finding); };
    if (finding && std::ranges::none_of(findings, is_same)) findings.push_back(*finding);
  };
  const std::string output = lowercase(command.output);
  for (const LoadedTogether& process : command.processes) {
    for (const LoadedLibrary& library : process.libraries) {
      if (path::name(library.file.path).starts_with("libcuda.so")) {
        add(driver_fault(facts, command, symptoms, library));
      }
    }
    for (const knowledge::NvidiaLibrary& kind : knowledge::nvidia_libraries()) {
      // Two copies often work side by side, so they count only where the failure may be theirs.
      const bool may_be_theirs = symptoms.is_vague || contains(output, kind.start);
      if (command.failed() && kind.own_releases && may_be_theirs) {
        add(second_copy(facts, process, kind));
      }
    }
  }
  return findings;
}

}  // namespace doctor::checks
