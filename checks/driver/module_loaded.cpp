#include "checks/fixes/driver_fixes.hpp"
#include "checks/rules.hpp"

namespace doctor::checks {
namespace {

std::string log_line(const Observed<KernelLog>& log,
                     std::initializer_list<std::string_view> parts) {
  const std::string line = log ? line_with(join(log->lines, "\n"), parts) : "";
  return line.empty() ? "" : "the kernel log says: " + line;
}

bool driver_on_disk(const DriverFacts& facts) {
  return facts.or_empty<DriverInstall>().any_module() ||
         !facts.or_empty<DriverInstall>().packages.empty() ||
         std::ranges::any_of(facts.or_empty<DriverLibrary>().versioned.files,
                             [](const LibraryFile& file) {
                               return !file.stub && file.state == LibraryState::usable;
                             });
}

Finding held_by_other_driver(const DriverFacts& facts, const PciGpu& gpu) {
  Finding finding(Cause::nouveau_loaded,
                  formatted("the {} driver holds the GPU, so NVIDIA's can't", gpu.driver));
  finding.about(SubjectKind::gpu, gpu.address)
      .because(formatted("the GPU at {} is bound to {}", gpu.address, gpu.driver));
  const std::string rebuild = rebuild_initrd_command(family_of(facts));
  if (!starts_with_any(gpu.driver, {"nouveau", "nova"})) {
    return finding.fix(
        on_host(facts,
                "The GPU is reserved for a virtual machine. Remove the setting that the first "
                "command shows, run the second, and reboot to release it.",
                {"grep -rs -e vfio -e pci-stub /etc/modprobe.d /etc/default/grub /etc/driverctl.d",
                 rebuild}));
  }
  Strings commands{formatted("sh -c 'echo blacklist {} > /etc/modprobe.d/blacklist-nouveau.conf'",
                             replace_all(lowercase(gpu.driver), "novacore", "nova_core")),
                   rebuild};
  Fix fix =
      on_host(facts,
              formatted("Keep {} from loading, also from the initrd{}. Then reboot, so that "
                        "NVIDIA's module gets the GPU first.",
                        gpu.driver, driver_on_disk(facts) ? "" : ", and install NVIDIA's driver"),
              commands);
  if (!driver_on_disk(facts)) append(fix.commands, install_driver(facts).commands);
  return finding.fix(fix);
}

std::optional<Finding> rejected(const DriverFacts& facts, const KernelModule& module,
                                const Observed<KernelLog>& log) {
  const auto& install = facts.or_empty<DriverInstall>();
  // "module verification failed" is not among these: it only taints the kernel.
  const std::string refusal = log_line(
      log, {"Key was rejected", "Loading of unsigned module",
            "Loading of module with unavailable key", "unsigned module loading is restricted"});
  if (!module.loaded && !install.module_file.empty() &&
      (!refusal.empty() || (install.secure_boot && install.disabled_by.empty()))) {
    const Family family = family_of(facts);
    const char* key = family == Family::ubuntu
                          ? "/var/lib/shim-signed/mok/MOK.der"
                          : (family == Family::fedora ? "/etc/pki/akmods/certs/public_key.der"
                                                      : "/var/lib/dkms/mok.pub");
    return Finding(Cause::kernel_module_rejected, "Secure Boot refuses NVIDIA's kernel module")
        .as(!refusal.empty() || install.module_signed == false ? Confidence::confirmed
                                                               : Confidence::likely)
        .about(SubjectKind::file, install.module_file)
        .because(install.secure_boot ? "Secure Boot is on" : "")
        .because(formatted("{} is {}", install.module_file,
                           install.module_signed == false ? "not signed" : "built, but not loaded"))
        .because(refusal)
        .fix(on_host(facts,
                     "Enrol the key that modules built here are signed with. At the next boot, "
                     "choose \"Enroll MOK\" and give the same password.",
                     {formatted("mokutil --import {}", key)}));
  }
  const knowledge::Architecture* gpu = oldest_gpu(facts);
  const std::string unsupported =
      log_line(log, {"not supported by open", "requires use of the NVIDIA open kernel",
                     "supported through the NVIDIA", "is not supported by the"});
  const std::string& version = module.loaded ? module.version : install.module_version;
  const bool branch_too_new = gpu != nullptr && gpu->last_driver_branch != 0 &&
                              leading_int(version) > gpu->last_driver_branch + 4;
  if (unsupported.empty() && !branch_too_new) return std::nullopt;
  return Finding(Cause::kernel_module_rejected,
                 "this kind or version of NVIDIA's kernel module does not support the GPU")
      .as(unsupported.empty() ? Confidence::likely : Confidence::confirmed)
      .about(SubjectKind::package, version.empty() ? "nvidia" : "nvidia " + version)
      .because(unsupported)
      .because(branch_too_new ? formatted("the driver is {}, and branch {} is the last for {} GPUs",
                                          version, gpu->last_driver_branch, gpu->family)
                              : "")
      .fix(install_driver(facts));
}

std::string kernel_headers_package(Family family, const std::string& kernel) {
  if (family == Family::debian || family == Family::ubuntu) return "linux-headers-" + kernel;
  if (family == Family::arch) return "linux-headers";
  return family == Family::suse ? "kernel-default-devel" : "kernel-devel-" + kernel;
}

Finding not_loaded(const DriverFacts& facts) {
  const auto& install = facts.or_empty<DriverInstall>();
  const std::string& kernel = facts.or_empty<Platform>().kernel;
  Finding finding(Cause::kernel_module_not_loaded, "NVIDIA's kernel module is not loaded");
  finding.because("no nvidia module is among the loaded ones");
  if (!install.disabled_by.empty()) {
    return finding.about(SubjectKind::file, install.disabled_by)
        .because(install.disabled_by + " switches it off")
        .fix(on_host(facts,
                     formatted("Remove what {} says about nvidia, then load the module.",
                               install.disabled_by),
                     {"modprobe nvidia"}));
  }
  if (!install.module_file.empty() || in_container(facts)) {
    return finding.about(SubjectKind::file, install.module_file)
        .because(install.module_file.empty()
                     ? ""
                     : "it is built for this kernel: " + install.module_file)
        .fix(on_host(facts, "Load it. If that fails, its message says why.", {"modprobe nvidia"}));
  }
  finding.summary = "NVIDIA's kernel module is not built for the running kernel";
  finding.about(SubjectKind::file, "/lib/modules/" + kernel)
      .because(formatted("/lib/modules/{} holds no nvidia module", kernel));
  if (!install.other_kernels.empty())
    finding.because("it is built for " + join(install.other_kernels, ", "));
  const bool akmod = std::ranges::any_of(
      install.packages, [](const Package& package) { return package.name.starts_with("akmod-"); });
  if (install.dkms_module.empty() && !akmod) return finding.fix(install_driver(facts));
  Strings commands;
  if (!install.kernel_headers) {
    const std::string headers = kernel_headers_package(family_of(facts), kernel);
    finding.about(SubjectKind::package, headers)
        .because("this kernel's headers are not installed, so it could not be built");
    if (family_of(facts) != Family::unknown)
      commands.push_back(install_command(family_of(facts), headers));
  }
  append(commands, {akmod ? "akmods --force" : "dkms autoinstall", "modprobe nvidia"});
  return finding.fix(on_host(facts, "Build it for this kernel, and load it.", commands));
}

}  // namespace

Verdict module_loaded(const DriverFacts& facts, const KernelModule& module,
                      const Observed<KernelLog>& log) {
  const auto loaded = [&] {
    return pass("{} is loaded{}", trim("nvidia " + module.version),
                module.open_flavour ? " (open)" : "");
  };
  if (driver_works(facts))
    return module.loaded ? loaded() : pass("the driver works, so its kernel side does");
  const auto& gpus = facts.or_empty<PciBus>().gpus;
  const auto& platform = facts.or_empty<Platform>();
  if (gpus.empty() || platform.wsl != 0 || platform.tegra)
    return module.loaded ? loaded() : skip("not checked: no NVIDIA GPU on the PCI bus");
  const bool any_bound =
      std::ranges::any_of(gpus, [](const PciGpu& gpu) { return gpu.driver == "nvidia"; });
  const auto* taken = first_where(gpus, [](const PciGpu& gpu) { return !gpu.driver.empty(); });
  if (!any_bound && taken != nullptr) return found(held_by_other_driver(facts, *taken));
  if (const auto finding = rejected(facts, module, log)) return found(*finding);
  if (module.loaded || any_bound) return loaded();
  if (!driver_on_disk(facts)) return skip("not checked: no driver is installed");
  return module.list_readable ? found(not_loaded(facts))
                              : skip("not checked: the list of modules can't be read");
}

}  // namespace doctor::checks
