#include "checks/fixes/driver_fixes.hpp"

namespace doctor::checks {
namespace {

// The long-term branch that supports every GPU from Maxwell to Blackwell.
constexpr int usual_branch = 580;
constexpr int first_sm_with_open_module = 75;
constexpr int first_sm_needing_open_module = 100;
constexpr int kepler_branch = 470;

struct DriverChoice {
  int branch = usual_branch;
  bool legacy = false;  ///< No later branch supports the GPU.
  bool open = false;
  bool beyond_distribution = false;  ///< Debian's own packages are too old for it.
};

DriverChoice choose_driver(const DriverFacts& facts, int oldest_branch) {
  const knowledge::Architecture* gpu = oldest_gpu(facts);
  DriverChoice choice{.branch = std::max(usual_branch, oldest_branch),
                      .beyond_distribution = oldest_branch != 0};
  if (gpu == nullptr) return choice;
  choice.legacy = gpu->last_driver_branch != 0;
  const int first_branch = knowledge::driver_branch_of_cuda(gpu->first_toolkit).value_or(0);
  choice.branch = choice.legacy ? gpu->last_driver_branch : std::max(choice.branch, first_branch);
  choice.open = gpu->sm >= first_sm_with_open_module;
  choice.beyond_distribution |= gpu->sm >= first_sm_needing_open_module;
  return choice;
}

struct DriverCommand {
  std::string text;
  std::string_view source;  ///< Of the packages, if not the distribution's main repository.
};

DriverCommand driver_command(const Machine& machine, const DriverChoice& choice) {
  // A container's distribution says nothing of the host's.
  if (machine.in_container()) return {};
  const Family family = family_of(machine);
  const auto install = [&](const std::string& packages) {
    return install_command(family, packages);
  };
  const std::string branch = std::to_string(choice.branch);
  const std::string headers = "linux-headers-" + machine.platform.kernel;
  constexpr std::string_view from_nvidia = "NVIDIA's CUDA repository";
  const std::string nvidia_package = choice.open ? "nvidia-open" : "cuda-drivers-" + branch;
  switch (family) {
    case Family::ubuntu: return {install("nvidia-driver-" + branch + (choice.open ? "-open" : ""))};
    case Family::debian: {
      if (choice.beyond_distribution) return {install(headers + " " + nvidia_package), from_nvidia};
      const char* series = choice.branch == kepler_branch ? "-tesla-470" : "";
      return {install(formatted("{} nvidia{}-driver", headers, series)),
              "Debian's non-free section"};
    }
    case Family::fedora: {
      const std::string series = choice.legacy ? "-" + branch + "xx" : "";
      return {install(formatted("akmod-nvidia{0} xorg-x11-drv-nvidia{0}-cuda", series)),
              "RPM Fusion"};
    }
    case Family::rhel: {
      const std::string stream = choice.open ? "open" : branch;
      return {formatted("dnf module install nvidia-driver:{}-dkms", stream), from_nvidia};
    }
    case Family::suse: return {install(nvidia_package), from_nvidia};
    case Family::arch:
      if (choice.legacy) return {"", "the AUR"};
      return {install("nvidia-open-dkms nvidia-utils linux-headers")};
    default: return {};
  }
}

}  // namespace

const knowledge::Architecture* oldest_gpu(const DriverFacts& facts) {
  const knowledge::Architecture* oldest = nullptr;
  const auto consider = [&](const knowledge::Architecture* gpu) {
    if (gpu != nullptr && (oldest == nullptr || gpu->sm < oldest->sm)) oldest = gpu;
  };
  if (facts.driver) {
    for (const Device& device : facts.driver->devices) consider(knowledge::architecture(device.sm));
  }
  if (oldest != nullptr) return oldest;
  for (const PciGpu& gpu : facts.gpus_seen()) {
    consider(knowledge::architecture_of_pci_id(gpu.device_id));
  }
  return oldest;
}

Fix install_driver(const DriverFacts& facts, int oldest_branch) {
  const auto& platform = facts.platform;
  const std::string from_branch =
      oldest_branch != 0 ? formatted(" (version {} or later)", oldest_branch) : "";
  if (platform.wsl != 0) {
    return advise(formatted("Install NVIDIA's driver{} in Windows, never inside WSL. Then restart "
                            "WSL from Windows.",
                            from_branch),
                  {"wsl.exe --shutdown"});
  }
  if (platform.tegra) {
    return as_root(facts, "On a Jetson the driver is part of JetPack: install or upgrade that.",
                   {"apt install nvidia-jetpack"});
  }
  const DriverChoice choice = choose_driver(facts, oldest_branch);
  const std::string which =
      choice.legacy ? formatted(" (branch {}, the last for this GPU)", choice.branch) : from_branch;
  if (facts.on_windows()) {
    return as_root(facts,
                   formatted("Download NVIDIA's driver{} from https://www.nvidia.com/drivers and "
                             "install it. If one is installed, "
                             "choose a clean installation. Never copy nvcuda.dll from elsewhere: "
                             "it must match the driver.",
                             which),
                   {"explorer https://www.nvidia.com/drivers"});
  }
  const DriverCommand command = driver_command(facts, choice);
  Strings commands;
  if (!command.text.empty()) {
    if (facts.install && facts.install->runfile) commands.emplace_back("nvidia-uninstall");
    commands.push_back(command.text);
  }
  std::string what = "NVIDIA's driver" + which;
  if (!command.source.empty()) what += formatted(" from {}", command.source);
  return on_host(facts, formatted("Install {}, then reboot to load its kernel module.", what),
                 commands);
}

Fix install_driver_libraries(const DriverFacts& facts) {
  if (facts.in_container()) return give_container_gpus(facts);
  std::string version = facts.module_version();
  if (version.empty() && facts.install) version = facts.install->module_version;
  if (version.empty()) return install_driver(facts);
  if (facts.install && facts.install->runfile && facts.packages_seen().empty()) {
    return as_root(facts, "Run the driver's installer again.",
                   {formatted("sh NVIDIA-Linux-{}-{}.run", facts.platform.native.cpu, version)});
  }
  const std::string description =
      formatted("Install the driver's libraries, in the kernel module's version {}.", version);
  const bool server = std::ranges::any_of(facts.packages_seen(), [](const Package& package) {
    return contains(package.name, "-server");
  });
  switch (family_of(facts)) {
    case Family::ubuntu:
      return as_root(facts, description,
                     {formatted("apt install --reinstall libnvidia-compute-{}{}",
                                before(version, "."), server ? "-server" : "")});
    case Family::debian:
      return as_root(facts, description,
                     {"apt install --reinstall libcuda1 libnvidia-ptxjitcompiler1"});
    case Family::fedora:
      return install_packages(facts, description, "xorg-x11-drv-nvidia-cuda-libs");
    case Family::rhel:
      return install_packages(facts, description, "nvidia-driver-cuda-libs-" + version);
    case Family::suse: return install_packages(facts, description, "nvidia-compute-G06");
    default: return install_packages(facts, description, "nvidia-utils");
  }
}

Fix give_container_gpus(const Machine& machine) {
  switch (machine.platform.container) {
    case Container::podman:
      return advise(
          "Outside this container: start it again with the GPUs. The host needs the NVIDIA "
          "Container Toolkit.",
          {"podman run --device nvidia.com/gpu=all IMAGE"});
    case Container::apptainer:
      return advise("Outside this container: start it again with --nv.",
                    {"apptainer run --nv IMAGE"});
    case Container::kubernetes:
      return advise(
          "Outside this pod: ask for a GPU in its spec, with nvidia.com/gpu: 1 under "
          "resources.limits.");
    default:
      return advise(
          "Outside this container: start it again with the GPUs. The host needs the NVIDIA "
          "Container Toolkit.",
          {"docker run --gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility IMAGE"});
  }
}

Fix reload_modules(const Machine& machine, const std::string& description) {
  return on_host(
      machine, description,
      {"modprobe -r nvidia_uvm nvidia_drm nvidia_modeset nvidia", "modprobe nvidia_uvm"});
}

}  // namespace doctor::checks
