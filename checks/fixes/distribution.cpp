#include "checks/fixes/distribution.hpp"

namespace doctor::checks {

Family family_of(const Machine& machine) {
  const auto& platform = machine.platform;
  Keywords ids{platform.distribution};
  append(ids, platform.distribution_like);
  for (const std::string& id : ids) {
    if (id == "ubuntu") return Family::ubuntu;
    if (id == "debian") return Family::debian;
    if (is_one_of(id, {"rhel", "centos", "rocky", "almalinux", "ol", "amzn"})) return Family::rhel;
    if (id == "fedora") return Family::fedora;
    if (contains_any(id, {"suse", "sles"})) return Family::suse;
    if (id == "arch") return Family::arch;
  }
  return Family::unknown;
}

std::string install_command(Family family, const std::string& packages) {
  switch (family) {
    case Family::debian:
    case Family::ubuntu: return "apt install " + packages;
    case Family::fedora:
    case Family::rhel: return "dnf install " + packages;
    case Family::suse: return "zypper install " + packages;
    case Family::arch: return "pacman -S " + packages;
    default: return {};
  }
}

Fix install_packages(const Machine& machine, std::string description, const std::string& packages) {
  const Family family = family_of(machine);
  Strings commands;
  if (!packages.empty() && family != Family::unknown) {
    commands.push_back(install_command(family, packages));
  }
  return as_root(machine, std::move(description), commands);
}

Fix conda_install(const Machine& machine, const std::string& description,
                  const std::string& packages, const std::string& prefix) {
  const std::string active = machine.session.value("CONDA_PREFIX");
  if (!prefix.empty() && prefix != active) {
    return advise(description, {formatted("conda install -p {} -c conda-forge {}",
                                          word(machine, prefix), packages)});
  }
  if (!active.empty()) return advise(description, {"conda install -c conda-forge " + packages});
  return advise(description,
                {"conda create -n cuda -c conda-forge " + packages, "conda activate cuda"});
}

std::string rebuild_initrd_command(Family family) {
  if (uses_apt(family)) return "update-initramfs -u";
  return family == Family::arch ? "mkinitcpio -P" : "dracut --force";
}

}  // namespace doctor::checks
