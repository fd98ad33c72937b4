#include "checks/fixes/driver_fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

std::string list_models(const std::vector<Device>& devices) {
  const auto model = [](const Device& device) {
    return device.sm != 0 ? formatted("{} (sm_{})", device.name, device.sm)
                          : (device.name.empty() ? "an NVIDIA GPU" : device.name);
  };
  Strings models;
  for (const Device& device : devices) {
    const auto count = std::ranges::count(devices, model(device), model);
    add_once(models, count == 1 ? model(device) : formatted("{} x {}", count, model(device)));
  }
  return join(models, ", ");
}

std::string wsl_evidence(const DriverFacts& facts) {
  if (facts.or_empty<Platform>().wsl != 2) return {};
  return facts.or_empty<DeviceNodes>().find("/dev/dxg") == nullptr
             ? "there is no /dev/dxg, through which WSL reaches Windows's GPUs"
             : "WSL gets its GPUs and /usr/lib/wsl/lib/libcuda.so.1 from the NVIDIA driver in "
               "Windows";
}

Fix find_a_gpu(const DriverFacts& facts) {
  const auto& session = facts.or_empty<Session>();
  if (facts.or_empty<Platform>().os == System::darwin)
    return advise(std::string(knowledge::cuda_on_macos));
  if (facts.or_empty<Platform>().wsl == 1) {
    return advise("WSL 1 has no GPU access. In Windows, move this distribution to WSL 2.",
                  {"wsl.exe --set-version DISTRIBUTION 2"});
  }
  if (facts.or_empty<Platform>().wsl == 2) return install_driver(facts);
  if (session.on_cluster || session.is_set("SLURM_JOB_ID")) {
    return advise("This looks like a cluster node without GPUs. Ask Slurm for one that has them.",
                  {"srun --gpus=1 cuda-doctor"});
  }
  return advise(
      "Run on a machine that has an NVIDIA GPU; a virtual machine must be given one. To ask only "
      "whether programs can be built here:",
      {"cuda-doctor --need build"});
}

}  // namespace

// The driver is believed over the PCI list, which is empty under WSL, on Jetson and in sandboxes.
Verdict gpu_present(const DriverFacts& facts, const DriverApi& driver) {
  if (!driver.devices.empty()) return pass("{}", list_models(driver.devices));
  const PciBus* bus = facts.find<PciBus>();
  if (bus != nullptr && !bus->gpus.empty())
    return pass("{} on the PCI bus", counted(bus->gpus.size(), "NVIDIA GPU"));
  if (gpu_in_sight(facts)) return pass("an NVIDIA GPU, going by the system's device files");

  const auto& files = facts.or_empty<DriverLibrary>().versioned.files;
  const bool driver_says_none = !hides_wsl_library(facts, driver.loaded_path) && driver.loaded() &&
                                (!driver.failure || driver.returned(knowledge::no_device));
  const bool only_stubs = !std::ranges::any_of(files, [&](const LibraryFile& file) {
    return !file.stub && !file.compat && file.state == LibraryState::usable &&
           file.path != driver.loaded_path;
  });
  const bool nothing_to_ask = only_stubs && (driver.returned(knowledge::stub_library) ||
                                             (!driver.loaded() && !driver.failure));
  if (!driver_says_none && !nothing_to_ask)
    return skip("not known: none on the PCI bus, and the driver can't say");

  return found(
      Finding(Cause::no_gpu, "this machine has no NVIDIA GPU")
          .as(bus != nullptr || driver_says_none ? Confidence::confirmed : Confidence::likely)
          .because(bus != nullptr ? "the PCI bus has no NVIDIA graphics device"
                                  : "the PCI bus can't be listed")
          .because(driver_says_none
                       ? formatted("the driver library {} finds no device", driver.loaded_path)
                       : "no NVIDIA driver is there to find one elsewhere")
          .because(wsl_evidence(facts))
          .fix(find_a_gpu(facts))
          .as_symptom());
}

}  // namespace doctor::checks
