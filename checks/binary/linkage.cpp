#include "checks/binary/linkage.hpp"

#include "checks/fixes/driver_fixes.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {
namespace {

const LibraryFile* usable_other(const LinkedLibrary& library) {
  return first_where(library.others, [](const LibraryFile& file) {
    return file.state == LibraryState::usable && !contains(file.path, "/stubs/");
  });
}

Fix copy_beside(const Machine& machine, const std::vector<const LinkedLibrary*>& missing) {
  Fix fix = advise(
      "Since 3.8, Python does not look for DLLs on PATH. Copy what is missing next to the module, "
      "or name its folder with os.add_dll_directory() before the import.");
  for (const LinkedLibrary* library : missing) {
    if (const LibraryFile* other = usable_other(*library)) {
      fix.commands.push_back(formatted("copy {} {}", word(machine, other->path),
                                       word(machine, path::parent(library->needed_by))));
    }
  }
  return fix;
}

// Empty unless each of them is somewhere.
Strings folders_that_hold(const std::vector<const LinkedLibrary*>& missing) {
  Strings folders;
  for (const LinkedLibrary* library : missing) {
    const LibraryFile* other = usable_other(*library);
    if (other == nullptr) return {};
    add_once(folders, path::parent(other->path));
  }
  return folders;
}

Finding unfound(const Machine& machine, const std::vector<const LinkedLibrary*>& missing,
                const LinkSubject& subject, bool path_ignored) {
  const LinkedLibrary& first = *missing.front();
  const auto* foreign = first_where(
      first.others, [](const LibraryFile& file) { return file.state == LibraryState::other_cpu; });
  const bool only_foreign = foreign != nullptr && usable_other(first) == nullptr;
  Finding finding(only_foreign ? Cause::bitness_mismatch : Cause::library_not_found,
                  formatted("{} needs {}{}, which the loader can't find", subject.name, first.name,
                            and_more(missing.size() - 1)));
  std::map<std::string, Strings> names_by_user;
  for (const LinkedLibrary* library : missing) {
    finding.about(SubjectKind::file, library->name);
    names_by_user[library->needed_by].push_back(library->name);
  }
  for (const auto& [user, names] : names_by_user) {
    finding.because(formatted("{} needs {}", user, join(names, ", ")));
  }
  if (foreign != nullptr) {
    finding.because(
        formatted("the loader passes over {}, which is {}", foreign->path, foreign->kind));
  }
  if (first.picked) {
    blame_library(finding, *first.picked, "a damaged file");
    if (first.picked->comes_from_variable() ||
        (machine.on_windows() && usable_other(first) != nullptr)) {
      finding.fix(stop_loading(machine, *first.picked, "the damaged file"));
    }
  } else if (const LibraryFile* other = usable_other(first)) {
    finding.because("it is installed where the loader does not look: " + other->path);
    const char* variable = machine.on_windows() ? "PATH" : "LD_LIBRARY_PATH";
    if (path_ignored) {
      finding.fix(copy_beside(machine, missing));
    } else if (const Strings folders = folders_that_hold(missing); !folders.empty()) {
      const char* text = folders.size() > 1 ? "Add their folders to the library path."
                                            : "Add its folder to the library path.";
      finding.fix(put_last(machine.session, text, variable,
                           join(folders, machine.on_windows() ? ";" : ":")));
    }
  }
  // Each package has its own way to get a library, so each has its own finding.
  return finding.about(SubjectKind::package, subject.package).fix(subject.install(first.name));
}

Finding runtime_too_old(const Machine& machine, const LinkedLibrary& library,
                        const LibraryFile& picked, const LinkSubject& subject) {
  Finding finding(Cause::cxx_abi_mismatch,
                  formatted("{} needs a newer {} than it finds", subject.name, library.name));
  finding.because(
      formatted("{} needs {}", library.needed_by, join(library.missing_versions, ", ")));
  blame_library(finding, picked, "one without that");
  if (!library.name.starts_with("libstdc++") && !library.name.starts_with("libgcc")) {
    return finding.fix(
        advise("It was built on a newer system, and glibc can't be upgraded alone. Build it here, "
               "or use a build for an older system or a container."));
  }
  const auto& session = machine.session;
  if (!library.other_with_versions.empty()) {
    finding.because("this one has it: " + library.other_with_versions);
    if (picked.comes_from_variable()) finding.fix(stop_loading(machine, picked, "the old library"));
    // An RPATH outranks LD_LIBRARY_PATH, and only a preload outranks an RPATH.
    if (picked.origin == LibraryOrigin::rpath) {
      finding.fix(put_first(session, "Load the newer one first.", "LD_PRELOAD",
                            library.other_with_versions));
    } else {
      finding.fix(put_first(session, "Put the newer one's folder first.", "LD_LIBRARY_PATH",
                            path::parent(library.other_with_versions)));
    }
  }
  if (session.is_set("CONDA_PREFIX")) {
    return finding.fix(advise("Install a newer one into this environment.",
                              {"conda install -c conda-forge libstdcxx-ng"}));
  }
  return finding.fix(
      advise("Build it again with this system's compiler, or load the libstdc++ of the compiler "
             "that built it."));
}

std::optional<Finding> wrong_copy(const Machine& machine, const LinkedLibrary& library,
                                  const LibraryFile& picked, const LinkSubject& subject) {
  const bool lacks = !library.missing_symbols.empty() || !library.missing_versions.empty();
  const auto* own = first_where(library.others, [&](const LibraryFile& file) {
    return subject.own_version && !subject.own_version(file).empty();
  });
  const bool hides_own = own != nullptr && picked.comes_from_variable();
  const bool version_known = contains(picked.version, ".");
  // A newer copy of the same major version is made to serve.
  const bool older = hides_own && version_known &&
                     Version::parse(picked.version) < Version::parse(subject.own_version(*own));
  if (!lacks && !older) return std::nullopt;

  Finding finding(
      Cause::library_version_conflict,
      formatted("{} gets an older {} than it was built for", subject.name, library.name));
  blame_library(finding, picked, version_known ? "version " + picked.version : "another copy");
  if (own != nullptr) {
    finding.because(formatted("it hides the package's own, version {}: {}",
                              subject.own_version(*own), own->path));
  }
  if (lacks) {
    const Strings& lacking =
        library.missing_symbols.empty() ? library.missing_versions : library.missing_symbols;
    finding.because(formatted("{} needs {}{}, which that copy lacks", library.needed_by,
                              lacking.front(), and_more(lacking.size() - 1)));
  } else {
    finding.as(Confidence::likely);
    // The frameworks refuse an older cuDNN at run time; other libraries often work.
    if (!library.name.starts_with("libcudnn")) finding.as(Severity::warning);
  }
  if (picked.comes_from_variable()) finding.fix(stop_loading(machine, picked, "the older copy"));
  if (!hides_own) finding.fix(subject.install(library.name));
  return finding;
}

std::string undefined_calls(const Strings& calls) {
  constexpr std::size_t most_listed = 20;
  Strings listed = calls;
  listed.resize(std::min(calls.size(), most_listed));
  return "undefined: " + join(listed, ", ") + and_more(calls.size() - listed.size());
}

Finding driver_lacks_calls(const LinkSubject& subject, const Strings& calls,
                           const LibraryFile& driver) {
  return Finding(Cause::driver_symbol_missing,
                 formatted("{} calls {}, which this driver lacks", subject.name, calls.front()))
      .about(SubjectKind::file, driver.path)
      .because(undefined_calls(calls))
      .fix(advise("It was built with headers newer than the driver. Upgrade the driver, or build "
                  "it again with a toolkit no newer than the driver."));
}

Finding not_linked_to_driver(const LinkSubject& subject, const Strings& calls) {
  return Finding(
             Cause::driver_symbol_missing,
             formatted("{} calls {}, but is not linked to the driver", subject.name, calls.front()))
      .about(SubjectKind::file, subject.name)
      .because(undefined_calls(calls))
      .fix(advise("Build it again with -lcuda. On a machine without a driver, put the toolkit's "
                  "stubs folder on LIBRARY_PATH for that."));
}

}  // namespace

std::optional<Fix> get_windows_library(const std::string& name) {
  if (!starts_with_any(name, {"msvcp140", "vcruntime140", "vcomp140", "concrt140"})) {
    return std::nullopt;
  }
  return advise("Install Microsoft's Visual C++ runtime.",
                {"winget install Microsoft.VCRedist.2015+.x64"});
}

std::optional<Finding> driver_dll_fault(const DriverFacts& facts, const Linkage& linkage,
                                        const std::string& file) {
  const auto* driver = first_where(
      linkage.libraries, [](const LinkedLibrary& library) { return library.name == "nvcuda.dll"; });
  if (driver == nullptr || (driver->picked && driver->picked->state == LibraryState::usable)) {
    return std::nullopt;
  }
  const auto* foreign = first_where(driver->others, [](const LibraryFile& other) {
    return other.state == LibraryState::other_cpu;
  });
  std::string state = "it is not there";
  if (driver->picked) state = driver->picked->path + " is damaged";
  if (foreign != nullptr) state = formatted("{} is {}", foreign->path, foreign->kind);
  return Finding(foreign != nullptr ? Cause::bitness_mismatch : Cause::driver_library_missing,
                 formatted("{} can't be loaded: it needs the driver library, nvcuda.dll", file))
      .about(SubjectKind::file, driver->name)
      .because(formatted("{} imports nvcuda.dll, which NVIDIA's display driver puts in System32",
                         driver->needed_by))
      .because(state)
      .fix(install_driver(facts));
}

std::vector<Finding> linkage_faults(const Machine& machine, const Linkage& linkage,
                                    const LinkSubject& subject) {
  std::vector<Finding> findings;
  std::vector<const LinkedLibrary*> missing;
  for (const LinkedLibrary& library : linkage.libraries) {
    if (knowledge::is_driver_library(library.name)) {
      if (library.picked && !library.missing_symbols.empty() &&
          !contains(library.picked->real_path, "/stubs/")) {
        findings.push_back(driver_lacks_calls(subject, library.missing_symbols, *library.picked));
      }
    } else if (!library.picked || library.picked->state != LibraryState::usable) {
      missing.push_back(&library);
    } else if (knowledge::is_cuda_library(library.name)) {
      if (auto finding = wrong_copy(machine, library, *library.picked, subject)) {
        findings.push_back(std::move(*finding));
      }
    } else if (!library.missing_versions.empty()) {
      findings.push_back(runtime_too_old(machine, library, *library.picked, subject));
    }
  }
  if (!missing.empty()) {
    findings.push_back(unfound(machine, missing, subject, linkage.path_ignored));
  }
  if (missing.empty() && !linkage.unlinked_driver_calls.empty()) {
    findings.push_back(not_linked_to_driver(subject, linkage.unlinked_driver_calls));
  }
  return findings;
}

}  // namespace doctor::checks
