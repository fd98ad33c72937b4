#include "checks/driver/failures.hpp"
#include "checks/fixes/driver_fixes.hpp"

namespace doctor::checks {
namespace {

std::string log_line(const Observed<KernelLog>& log,
                     std::initializer_list<std::string_view> parts) {
  if (!log) return {};
  const std::string line = line_with(join(log->lines, "\n"), parts);
  return line.empty() ? "" : "the kernel log says: " + line;
}

bool driver_on_disk(const DriverFacts& facts) {
  return (facts.install && facts.install->any_module()) || !facts.packages_seen().empty() ||
         std::ranges::any_of(facts.libraries_seen(), [](const LibraryFile& file) {
           return !file.stub && file.state == LibraryState::usable;
         });
}

Finding held_by_other_driver(const DriverFacts& facts, const PciGpu& gpu) {
  Finding finding(Cause::nouveau_loaded,
                  formatted("the {} driver holds the GPU, so NVIDIA's can't", gpu.driver));
  finding.about(GpuId(gpu.address))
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
  const bool lacks_driver = !driver_on_disk(facts) && !first_unknown(facts.install, facts.library);
  const std::string description = formatted(
      "Keep {} from loading, also from the initrd{}. Then reboot, so that NVIDIA's module gets the "
      "GPU first.",
      gpu.driver, lacks_driver ? ", and install NVIDIA's driver" : "");
  Fix fix = on_host(facts, description, commands);
  if (lacks_driver) append(fix.commands, install_driver(facts).commands);
  return finding.fix(fix);
}

std::string signing_key(Family family) {
  if (family == Family::ubuntu) return "/var/lib/shim-signed/mok/MOK.der";
  if (family == Family::fedora) return "/etc/pki/akmods/certs/public_key.der";
  return "/var/lib/dkms/mok.pub";
}

std::optional<Finding> refused_by_secure_boot(const Machine& machine, const DriverInstall& install,
                                              const Observed<KernelLog>& log) {
  // "module verification failed" is not among these: it only taints the kernel.
  const std::string refusal = log_line(
      log, {"Key was rejected", "Loading of unsigned module",
            "Loading of module with unavailable key", "unsigned module loading is restricted"});
  const bool suspected = install.secure_boot && install.disabled_by.empty();
  if (install.module_file.empty() || (refusal.empty() && !suspected)) return std::nullopt;
  const bool is_unsigned = install.module_signed == false;
  Finding finding(Cause::kernel_module_rejected, "Secure Boot refuses NVIDIA's kernel module");
  if (refusal.empty() && !is_unsigned) finding.as(Confidence::likely);
  if (install.secure_boot) finding.because("Secure Boot is on");
  return finding.about(SubjectKind::file, install.module_file)
      .because(formatted("{} is {}", install.module_file,
                         is_unsigned ? "not signed" : "built, but not loaded"))
      .because(refusal)
      .fix(on_host(machine,
                   "Enrol the key that modules built here are signed with. At the next boot, "
                   "choose \"Enroll MOK\" and give the same password.",
                   {"mokutil --import " + signing_key(family_of(machine))}));
}

std::optional<Finding> wrong_module(const DriverFacts& facts, const KernelModule& module,
                                    const Observed<KernelLog>& log) {
  const knowledge::Architecture* gpu = oldest_gpu(facts);
  const std::string unsupported =
      log_line(log, {"not supported by open", "requires use of the NVIDIA open kernel",
                     "supported through the NVIDIA", "is not supported by the"});
  std::string version = module.version;
  if (!module.loaded && facts.install) version = facts.install->module_version;
  const bool branch_too_new = gpu != nullptr && gpu->last_driver_branch != 0 &&
                              leading_int(version) > gpu->last_driver_branch + 4;
  if (unsupported.empty() && !branch_too_new) return std::nullopt;
  Finding finding(Cause::kernel_module_rejected,
                  "this kind or version of NVIDIA's kernel module does not support the GPU");
  finding.about(SubjectKind::package, std::string(trim("nvidia " + version))).because(unsupported);
  if (unsupported.empty()) finding.as(Confidence::likely);
  if (branch_too_new) {
    finding.because(formatted("the driver is {}, and branch {} is the last for {} GPUs", version,
                              gpu->last_driver_branch, gpu->family));
  }
  return finding.fix(install_driver(facts));
}

std::string kernel_headers_package(Family family, const std::string& kernel) {
  if (uses_apt(family)) return "linux-headers-" + kernel;
  if (family == Family::arch) return "linux-headers";
  return family == Family::suse ? "kernel-default-devel" : "kernel-devel-" + kernel;
}

Finding not_loaded(const DriverFacts& facts) {
  const std::string& kernel = facts.platform.kernel;
  Finding finding(Cause::kernel_module_not_loaded, "NVIDIA's kernel module is not loaded");
  finding.because("no nvidia module is among the loaded ones");
  const Fix load =
      on_host(facts, "Load it. If that fails, its message says why.", {"modprobe nvidia"});
  if (!facts.install) return finding.fix(load);
  const DriverInstall& install = *facts.install;
  if (!install.disabled_by.empty()) {
    return finding.about(SubjectKind::file, install.disabled_by)
        .because(install.disabled_by + " switches it off")
        .fix(on_host(facts,
                     formatted("Remove what {} says about nvidia, then load the module.",
                               install.disabled_by),
                     {"modprobe nvidia"}));
  }
  if (!install.module_file.empty()) {
    return finding.about(SubjectKind::file, install.module_file)
        .because("it is built for this kernel: " + install.module_file)
        .fix(load);
  }
  if (facts.in_container()) return finding.fix(load);
  finding.summary = "NVIDIA's kernel module is not built for the running kernel";
  finding.about(SubjectKind::file, "/lib/modules/" + kernel)
      .because(formatted("/lib/modules/{} holds no nvidia module", kernel));
  if (!install.other_kernels.empty()) {
    finding.because("it is built for " + join(install.other_kernels, ", "));
  }
  const bool akmod = std::ranges::any_of(
      install.packages, [](const Package& package) { return package.name.starts_with("akmod-"); });
  if (install.dkms_module.empty() && !akmod) return finding.fix(install_driver(facts));
  Strings commands;
  if (!install.kernel_headers) {
    const std::string headers = kernel_headers_package(family_of(facts), kernel);
    finding.about(SubjectKind::package, headers)
        .because("this kernel's headers are not installed, so it could not be built");
    if (family_of(facts) != Family::unknown) {
      commands.push_back(install_command(family_of(facts), headers));
    }
  }
  append(commands, {akmod ? "akmods --force" : "dkms autoinstall", "modprobe nvidia"});
  return finding.fix(on_host(facts, "Build it for this kernel, and load it.", commands));
}

Verdict judge_module_loaded(const DriverFacts& facts, const DriverApi& driver,
                            const Observed<KernelModule>& module, const Hint<KernelLog>& log) {
  if (!module) return skip("not checked: {}", module.why().detail);
  Verdict loaded = pass("{} is loaded{}", trim("nvidia " + module->version),
                        module->open_flavour ? " (open)" : "");
  if (driver.works()) {
    return module->loaded ? loaded : pass("the driver works, so its kernel side does");
  }
  if (facts.bus.is_unknown()) return not_read(facts.bus.why());
  const auto gpus = facts.gpus_seen();
  if (gpus.empty() || facts.platform.wsl != 0 || facts.platform.tegra) {
    return module->loaded ? loaded : skip("not checked: no NVIDIA GPU on the PCI bus");
  }
  const bool any_bound = std::ranges::count(gpus, "nvidia", &PciGpu::driver) > 0;
  Verdict taken;
  for (const PciGpu& gpu : gpus) {
    if (!any_bound && !gpu.driver.empty()) {
      add_gpu_verdict(taken, found(held_by_other_driver(facts, gpu)));
    }
  }
  if (!taken.findings.empty()) return taken;
  if (!module->loaded && facts.install) {
    if (const auto finding = refused_by_secure_boot(facts, *facts.install, log)) {
      return found(*finding);
    }
  }
  if (const auto finding = wrong_module(facts, *module, log)) return found(*finding);
  if (module->loaded || any_bound) return loaded.rests_on(log);
  if (!driver_on_disk(facts)) {
    return skip("not checked: no driver is installed").rests_on(facts.install, facts.library);
  }
  if (!module->list_readable) return skip("not checked: the list of modules can't be read");
  return found(not_loaded(facts));
}

}  // namespace

Check module_loaded() {
  return {.question = "Is NVIDIA's kernel module loaded, and does it hold the GPU?",
          .rule = judge_module_loaded,
          .provides = "the kernel module"};
}

}  // namespace doctor::checks
