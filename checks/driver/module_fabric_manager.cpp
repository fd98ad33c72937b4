#include "checks/driver/failures.hpp"
#include "checks/fixes/driver_fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {

Verdict module_fabric_manager(const DriverFacts& facts, const DriverApi& driver,
                              const Observed<PtxRuns>& runs) {
  const int switches = facts.or_empty<PciBus>().nvswitches;
  const auto failure = call_returning(driver, runs, knowledge::system_not_ready);
  if (!failure)
    return switches > 0 && driver.works() ? pass("the NVSwitch fabric is ready")
                                          : skip("not needed: no NVSwitch in use");

  const auto& install = facts.or_empty<DriverInstall>();
  const std::string& version = facts.or_empty<KernelModule>().version;
  const auto* package = first_where(install.packages, [](const Package& p) {
    return contains_any(p.name, {"fabricmanager", "fabric-manager"});
  });
  Finding finding(Cause::fabric_manager_down, "the GPUs wait for the NVSwitch fabric manager");
  finding.about(SubjectKind::process, "nvidia-fabricmanager")
      .as(switches > 0 ? Confidence::confirmed : Confidence::likely)
      .because(describe(*failure))
      .because(switches > 0
                   ? formatted("the PCI bus has {}",
                               counted(static_cast<std::size_t>(switches), "NVSwitch chip"))
                   : "")
      .because(install.fabric_manager_running == false ? "no nv-fabricmanager process is running"
                                                       : "");
  Strings commands{"systemctl enable nvidia-fabricmanager",
                   "systemctl restart nvidia-fabricmanager"};
  const bool other_version =
      package != nullptr && !version.empty() && !contains(package->version, version);
  const bool absent = package == nullptr && !install.packages.empty();
  if (!other_version && !absent)
    return found(
        finding.fix(on_host(facts, "Start the fabric manager, now and at every boot.", commands)));

  const Family family = family_of(facts);
  if (other_version)
    finding.about(SubjectKind::package, package->name)
        .because(
            formatted("{} is {}, and the driver is {}", package->name, package->version, version));
  if (family == Family::ubuntu || family == Family::debian) {
    commands.insert(commands.begin(),
                    install_command(family, word(facts, formatted("nvidia-fabricmanager-{}={}*",
                                                                  before(version, "."), version))));
  } else if (family != Family::unknown) {
    commands.insert(commands.begin(), install_command(family, "nvidia-fabric-manager-" + version));
  }
  return found(finding.fix(on_host(
      facts,
      formatted("Install the fabric manager in exactly the driver's version, {}, and start it.",
                version),
      commands)));
}

}  // namespace doctor::checks
