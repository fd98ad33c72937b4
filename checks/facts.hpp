#pragma once

#include "model/facts/all.hpp"
#include "model/facts/inputs.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

/// Groups of facts that several checks read, and the questions that they all ask of them.
namespace doctor::checks {

/// What a fix must fit.
using Machine = FactView<Platform, Session>;
using DriverFacts = FactView<Platform, Session, PciBus, KernelModule, DeviceNodes, DriverLibrary,
                             DriverApi, DriverInstall>;

using CompilerFacts =
    FactView<Platform, Session, Toolkits, NvccBuild, OtherCompilers, VisualStudios, Interpreter>;

inline bool on_windows(const Machine& machine) {
  return machine.or_empty<Platform>().os == System::windows;
}

/// A line of evidence; empty where there is no Python.
inline std::string python_bitness(const CompilerFacts& facts) {
  const Interpreter& python = facts.or_empty<Interpreter>();
  return python.kind.known() ? formatted("Python is {}: {}", python.kind, python.path) : "";
}

inline bool driver_works(const DriverFacts& facts) { return facts.or_empty<DriverApi>().works(); }
inline bool in_container(const Machine& machine) {
  return machine.or_empty<Platform>().container != Container::none;
}

/// Whether anything besides the driver shows that there is a GPU.
inline bool gpu_in_sight(const DriverFacts& facts) {
  return !facts.or_empty<PciBus>().gpus.empty() || facts.or_empty<Platform>().tegra ||
         !facts.or_empty<KernelModule>().gpu_uuids.empty() ||
         std::ranges::any_of(facts.or_empty<DeviceNodes>().nodes,
                             [](const DeviceNode& node) { return node.is_gpu(); });
}

inline bool module_in_sight(const DriverFacts& facts) {
  return facts.or_empty<KernelModule>().loaded ||
         std::ranges::any_of(facts.or_empty<PciBus>().gpus,
                             [](const PciGpu& gpu) { return gpu.driver == "nvidia"; });
}

/// Whether WSL's own driver library is there, and this file is another. Only WSL's own can see a
/// GPU.
inline bool hides_wsl_library(const DriverFacts& facts, std::string_view file) {
  return !contains(file, "/wsl/") &&
         std::ranges::any_of(
             facts.or_empty<DriverLibrary>().versioned.files,
             [](const LibraryFile& other) { return contains(other.path, "/wsl/"); });
}

/// The file that the worker really loaded, where the search foresaw it; else the one that the
/// search picks.
inline const LibraryFile* library_in_use(const DriverFacts& facts) {
  const LibrarySearch& search = facts.or_empty<DriverLibrary>().versioned;
  const std::string loaded = path::tidy(facts.or_empty<DriverApi>().loaded_path);
  const auto* file =
      first_where(search.files, [&](const LibraryFile& f) { return path::tidy(f.path) == loaded; });
  return file != nullptr ? file : search.picked();
}

/// The first call, from cuInit to the test kernel, that returned one of these codes.
inline std::optional<CallFailure> call_returning(const DriverApi& driver,
                                                 const Observed<PtxRuns>& runs, int first,
                                                 int last) {
  const auto fits = [&](const std::optional<CallFailure>& failure) {
    return failure && failure->ending == Ending::error && failure->code >= first &&
           failure->code <= last;
  };
  if (fits(driver.failure)) return driver.failure;
  const auto* run =
      runs ? first_where(runs->runs, [&](const KernelRun& r) { return fits(r.failure); }) : nullptr;
  return run != nullptr ? run->failure : std::nullopt;
}

inline std::optional<CallFailure> call_returning(const DriverApi& driver,
                                                 const Observed<PtxRuns>& runs, int code) {
  return call_returning(driver, runs, code, code);
}

}  // namespace doctor::checks
