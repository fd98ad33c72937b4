#include "checks/driver/failures.hpp"
#include "checks/fixes/driver_fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

const LibraryFile* real_driver_besides(const DriverFacts& facts, const LibraryFile* other) {
  const std::string& module = facts.or_empty<KernelModule>().version;
  return first_where(facts.or_empty<DriverLibrary>().versioned.files, [&](const LibraryFile& file) {
    return &file != other && file.state == LibraryState::usable && !file.stub && !file.compat &&
           (module.empty() || file.version.empty() || file.version == module);
  });
}

// For a file that the loader takes, or chokes on, in place of the driver.
Finding impostor(const DriverFacts& facts, Finding finding, const LibraryFile& file,
                 std::string_view what) {
  blame_library(finding, file, what);
  const LibraryFile* real = real_driver_besides(facts, &file);
  if (real != nullptr) finding.because("and hides the real driver: " + real->path);
  const bool in_variable =
      file.origin == LibraryOrigin::library_path || file.origin == LibraryOrigin::preload;
  if (on_windows(facts)) return finding.fix(install_driver(facts));
  if (!in_variable && real != nullptr) {
    finding.fix(put_first(facts.or_empty<Session>(), "Put the real driver's folder first.",
                          "LD_LIBRARY_PATH", path::parent(real->path)));
  }
  const bool is_the_installed_driver =
      !in_variable && real == nullptr && file.state == LibraryState::corrupt;
  return finding.fix(is_the_installed_driver ? install_driver_libraries(facts)
                                             : stop_loading(facts, file, what));
}

Verdict library_absent(const DriverFacts& facts, const DriverLibrary& library,
                       const DriverApi& driver) {
  const auto& session = facts.or_empty<Session>();
  const auto with_state = [&](LibraryState state) {
    return first_where(library.versioned.files,
                       [&](const LibraryFile& file) { return file.state == state; });
  };
  const std::string name = on_windows(facts) ? "nvcuda.dll" : "libcuda.so.1";
  Finding missing(Cause::driver_library_missing, "programs can't find the driver library, " + name);
  if (const LibraryFile* real = on_windows(facts) ? nullptr : real_driver_besides(facts, nullptr)) {
    const std::string folder = path::parent(real->path);
    missing.about(SubjectKind::file, real->path)
        .because("it is installed where the loader does not look: " + real->path);
    if (const LibraryFile* loop = with_state(LibraryState::dangling))
      blame_library(missing, *loop, "a broken link");
    return found(
        missing
            .fix(put_first(session, "Add its folder to the library path.", "LD_LIBRARY_PATH",
                           folder))
            .fix(
                as_root(facts, "Add its folder for every user.",
                        {"sh -c " + word(facts, formatted("echo {} > /etc/ld.so.conf.d/nvidia.conf",
                                                          shell_word(Shell::bash, folder))),
                         "ldconfig"})));
  }
  if (const LibraryFile* foreign = with_state(LibraryState::other_cpu)) {
    Finding mismatch(Cause::bitness_mismatch,
                     formatted("the only driver library is {}, and programs here are {}",
                               foreign->kind, facts.or_empty<Platform>().native));
    blame_library(mismatch, *foreign, formatted("a {} library", foreign->kind));
    return found(mismatch.fix(install_driver_libraries(facts)));
  }
  if (const LibraryFile* closed = with_state(LibraryState::unreadable)) {
    blame_library(missing, *closed, "a file that this user may not read");
    if (on_windows(facts)) return found(missing.fix(install_driver(facts)));
    return found(missing.fix(
        as_root(facts, "Let everyone read it.", {"chmod a+r " + word(facts, closed->real_path)})));
  }
  if (!gpu_in_sight(facts)) return skip("not installed");

  missing.about(SubjectKind::file, name).because(driver.load_error).as_symptom();
  if (const LibraryFile* dangling = with_state(LibraryState::dangling))
    blame_library(missing, *dangling, "a broken link");
  if (module_in_sight(facts) || facts.or_empty<DriverInstall>().any_module()) {
    return found(
        missing
            .because(on_windows(facts)
                         ? "the GPU has NVIDIA's display driver, but System32 lacks its nvcuda.dll"
                         : "the driver's kernel module is there, but its libraries are not")
            .fix(install_driver_libraries(facts)));
  }
  Finding absent(Cause::driver_not_installed, "there is an NVIDIA GPU, but no NVIDIA driver");
  for (const PciGpu& gpu : facts.or_empty<PciBus>().gpus)
    absent.about(SubjectKind::gpu, gpu.address).because("a GPU is at " + gpu.address);
  return found(
      absent
          .because(on_windows(facts)
                       ? "it has no display driver from NVIDIA, which is what brings nvcuda.dll"
                       : "there is no libcuda.so.1 and no nvidia kernel module; the CUDA toolkit "
                         "brings neither")
          .fix(install_driver(facts))
          .as_symptom());
}

Verdict library_refused(const DriverFacts& facts, const LibraryFile& file,
                        const DriverApi& driver) {
  const std::string_view what =
      file.state == LibraryState::fifo
          ? "a FIFO"
          : (file.state == LibraryState::corrupt ? "a damaged file"
                                                 : "a library that does not load");
  Finding finding =
      impostor(facts,
               Finding(Cause::driver_library_missing,
                       formatted("programs find {} in place of the driver library", what)),
               file, what);
  // An address-space limit also makes a sound library fail to load.
  finding.symptom = file.state == LibraryState::usable;
  return found(finding.because(driver.load_error));
}

void judge_unversioned_name(const DriverFacts& facts, const DriverLibrary& library,
                            Verdict& verdict) {
  const LibraryFile* unversioned = library.unversioned.picked();
  if (unversioned != nullptr && unversioned->stub) {
    Finding stub(Cause::driver_stub_loaded,
                 "programs that open libcuda.so get a link-time stub, not the driver");
    verdict.with(impostor(facts, stub.as(Severity::warning), *unversioned, "the stub"));
  } else if (unversioned == nullptr && driver_works(facts)) {
    verdict.with(Finding(Cause::driver_library_missing,
                         "there is no libcuda.so; the few programs that open that name, not "
                         "libcuda.so.1, will fail")
                     .as(Severity::note)
                     .about(SubjectKind::file, "libcuda.so")
                     .because("the driver is there as " + facts.or_empty<DriverApi>().loaded_path)
                     .fix(install_driver_libraries(facts)));
  }
}

}  // namespace

Verdict driver_library(const DriverFacts& facts, const DriverLibrary& library,
                       const DriverApi& driver) {
  const LibraryFile* file = library_in_use(facts);
  if (!driver.loaded() && driver.failure) {
    return judge_failure(*driver.failure,
                         DriverApi{.loaded_path = file != nullptr ? file->path : ""});
  }
  if (!driver.loaded() && file != nullptr) return library_refused(facts, *file, driver);
  const LibraryFile in_use = file != nullptr ? *file : LibraryFile{.path = driver.loaded_path};
  if (driver.returned(knowledge::stub_library) || (in_use.stub && !driver.works())) {
    return found(impostor(
        facts, Finding(Cause::driver_stub_loaded, "programs load a link-time stub, not the driver"),
        in_use, "the stub"));
  }
  if (!driver.missing_symbols.empty()) {
    Finding finding(Cause::driver_symbol_missing,
                    formatted("the driver library lacks {}", driver.missing_symbols.front()));
    finding.because(formatted("every driver since CUDA 9 (version 384) has {}",
                              join(driver.missing_symbols, ", ")));
    return found(
        impostor(facts, finding, in_use, "the incomplete library").fix(install_driver(facts)));
  }
  Verdict verdict =
      !driver.loaded()
          ? library_absent(facts, library, driver)
          : pass("{}{}{}, from {}", in_use.version.empty() ? "" : in_use.version + ", ",
                 driver.loaded_path, in_use.compat ? " (a forward-compatibility copy)" : "",
                 found_through(in_use));
  if (!on_windows(facts)) judge_unversioned_name(facts, library, verdict);
  return verdict;
}

}  // namespace doctor::checks
