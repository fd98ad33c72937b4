#include "checks/driver/failures.hpp"
#include "checks/fixes/driver_fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

std::string reinstall_command(const std::string& manager, Family family) {
  if (manager == "rpm")
    return family == Family::suse ? "zypper install --force " : "dnf reinstall ";
  return manager == "pacman" ? "pacman -S " : "apt install --reinstall ";
}

// Four stories end in the same mismatch, and each has its own way out.
Finding& tell_how_it_came(const DriverFacts& facts, const LibraryFile& library, Finding& finding) {
  const auto& install = facts.or_empty<DriverInstall>();
  const std::string& loaded = facts.or_empty<KernelModule>().version;
  const auto& files = facts.or_empty<DriverLibrary>().versioned.files;
  const auto* matching = first_where(files, [&](const LibraryFile& file) {
    return !loaded.empty() && file.version == loaded && file.state == LibraryState::usable;
  });
  const bool by_variable =
      library.origin == LibraryOrigin::library_path || library.origin == LibraryOrigin::preload;
  if (library.compat || matching != nullptr || (by_variable && files.size() > 1)) {
    if (matching != nullptr) finding.because("it hides the one that matches: " + matching->path);
    if (matching != nullptr && (!by_variable || matching->origin == LibraryOrigin::elsewhere)) {
      finding.fix(put_first(facts.or_empty<Session>(), "Put the matching library's folder first.",
                            "LD_LIBRARY_PATH", path::parent(matching->path)));
    }
    if (by_variable || !install.runfile)
      return finding.fix(
          stop_loading(facts, library, library.compat ? "the compat library" : "that library"));
  }
  if (facts.or_empty<Platform>().wsl != 0 || in_container(facts)) {
    return finding
        .because("the driver library must come from the host, and this one was installed inside")
        .fix(advise("Remove the NVIDIA driver packages from this image or distribution; the "
                    "toolkit may stay."));
  }
  if (install.runfile && !install.packages.empty()) {
    const Package& package = install.packages.front();
    finding.about(SubjectKind::package, package.name)
        .because(
            formatted("the driver was installed twice: by NVIDIA's .run installer, and as {} {}",
                      package.name, package.version));
    Strings names;
    for (const Package& each : install.packages) names.push_back(word(facts, each.name));
    return finding.fix(
        as_root(facts,
                "Remove the .run installation, restore the packages' files, and reboot to load "
                "their module.",
                {"nvidia-uninstall",
                 reinstall_command(install.package_manager, family_of(facts)) + join(names, " ")}));
  }
  if (!install.module_version.empty() && install.module_version == loaded) {
    return finding
        .because(
            formatted("the module on disk is {} too, so only the libraries were changed", loaded))
        .fix(install_driver(facts));
  }
  if (!install.module_version.empty())
    finding.because(formatted("the module on disk is {}", install.module_version));
  if (install.booted_after_install) {
    return finding
        .because(
            "the machine has booted since that was installed, so the old module comes from the "
            "initrd")
        .fix(on_host(facts, "Rebuild the initrd, then reboot to load the new module.",
                     {rebuild_initrd_command(family_of(facts))}));
  }
  return finding.fix(
      reload_modules(facts,
                     "The driver was upgraded, and the old module is still loaded. Stop all that "
                     "uses the GPU and load the new one; a reboot does the same."));
}

}  // namespace

Verdict module_version_match(const DriverFacts& facts, const DriverApi& driver,
                             const Observed<KernelLog>& log) {
  const LibraryFile* in_use = library_in_use(facts);
  if (!driver.loaded()) return skip("not checked: needs the driver");
  const LibraryFile library = in_use != nullptr ? *in_use : LibraryFile{.path = driver.loaded_path};
  const std::string& module = facts.or_empty<KernelModule>().version;
  const bool both_known = !module.empty() && !library.version.empty();
  const bool refused_as_compat = driver.returned(knowledge::compat_unsupported);
  // WSL's library has no version of this kind, and a Linux one installed beside it finds no device.
  const bool linux_driver_in_wsl = facts.or_empty<Platform>().wsl == 2 &&
                                   !library.version.empty() &&
                                   hides_wsl_library(facts, library.real_path);
  const bool differs =
      driver.failure && driver.failure->ending == Ending::error &&
      ((both_known && module != library.version && !library.compat) || linux_driver_in_wsl);
  if (!driver.returned(knowledge::driver_mismatch) && !refused_as_compat && !differs) {
    if (both_known) return pass("library {}, module {}", library.version, module);
    return driver.works() ? pass("the driver accepts its kernel module")
                          : skip("not checked: needs both versions");
  }
  // After an upgrade, a GeForce driver answers 804 too: its new library takes itself for a compat
  // one.
  const bool compat_refused = refused_as_compat && (library.compat || !both_known);
  Finding finding =
      compat_refused
          ? Finding(Cause::forward_compat_unsupported,
                    "a forward-compatibility driver library is in use, and this GPU or driver "
                    "can't work with it")
          : Finding(Cause::driver_kernel_mismatch,
                    "the driver library and the loaded kernel module are of different versions");
  blame_library(finding, library,
                library.version.empty() ? "the library" : "library " + library.version);
  if (linux_driver_in_wsl) {
    finding.summary =
        "a Linux driver was installed inside WSL, and hides the one that Windows provides";
    finding.fix(put_first(facts.or_empty<Session>(), "Put WSL's own library first.",
                          "LD_LIBRARY_PATH", "/usr/lib/wsl/lib"));
  }
  if (!module.empty()) finding.because("the loaded kernel module is " + module);
  if (log && module.empty()) finding.because(line_with(join(log->lines, "\n"), {"API mismatch"}));
  finding.because(describe(*driver.failure));
  return found(tell_how_it_came(facts, library, finding));
}

}  // namespace doctor::checks
