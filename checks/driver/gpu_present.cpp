#include "checks/fixes/driver_fixes.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

std::string model_of(const Device& device) {
  if (device.sm != 0) return formatted("{} (sm_{})", device.name, device.sm);
  return device.name.empty() ? "an NVIDIA GPU" : device.name;
}

std::string list_models(const std::vector<Device>& devices) {
  Strings models;
  for (const Device& device : devices) {
    const std::string model = model_of(device);
    const auto count = std::ranges::count(devices, model, model_of);
    add_once(models, count == 1 ? model : formatted("{} x {}", count, model));
  }
  return join(models, ", ");
}

std::string wsl_evidence(const DriverFacts& facts) {
  if (facts.platform.wsl != 2) return {};
  if (facts.nodes && facts.nodes->find("/dev/dxg") == nullptr) {
    return "there is no /dev/dxg, through which WSL reaches Windows's GPUs";
  }
  return "WSL gets its GPUs and /usr/lib/wsl/lib/libcuda.so.1 from the NVIDIA driver in Windows";
}

Fix find_a_gpu(const DriverFacts& facts) {
  const auto& session = facts.session;
  if (facts.platform.os == System::darwin) return advise(std::string(knowledge::cuda_on_macos));
  if (facts.platform.wsl == 1) {
    return advise("WSL 1 has no GPU access. In Windows, move this distribution to WSL 2.",
                  {"wsl.exe --set-version DISTRIBUTION 2"});
  }
  if (facts.platform.wsl == 2) return install_driver(facts);
  if (session.on_cluster || session.is_set("SLURM_JOB_ID")) {
    return advise("This looks like a cluster node without GPUs. Ask Slurm for one that has them.",
                  {"srun --gpus=1 cuda-doctor"});
  }
  return advise(
      "Run on a machine that has an NVIDIA GPU; a virtual machine must be given one. To ask only "
      "whether programs can be built here:",
      {"cuda-doctor --need build"});
}

// The driver is believed over the PCI list, which is empty under WSL, on Jetson and in sandboxes.
Verdict judge_gpu_present(const DriverFacts& facts, const DriverApi& driver) {
  if (!driver.devices.empty()) return pass("{}", list_models(driver.devices));
  const std::size_t on_bus = facts.gpus_seen().size();
  if (on_bus > 0) return pass("{} on the PCI bus", counted(on_bus, "NVIDIA GPU"));
  if (facts.gpu_in_sight()) return pass("an NVIDIA GPU, going by the system's device files");
  if (const Missing* why = first_unknown(facts.bus, facts.module, facts.nodes, facts.library)) {
    return cannot_tell("no GPU is in sight, but one may be there: {}", why->detail);
  }

  const bool driver_says_none = !facts.hides_wsl_library(driver.loaded_path) && driver.loaded() &&
                                (!driver.failure || driver.returned(knowledge::no_device));
  const bool only_stubs =
      std::ranges::none_of(facts.libraries_seen(), [&](const LibraryFile& file) {
        return !file.stub && !file.compat && file.state == LibraryState::usable &&
               file.path != driver.loaded_path;
      });
  const bool nothing_to_ask = only_stubs && (driver.returned(knowledge::stub_library) ||
                                             (!driver.loaded() && !driver.failure));
  if (!driver_says_none && !nothing_to_ask) {
    return skip("not known: none on the PCI bus, and the driver can't say");
  }

  Finding finding(Cause::no_gpu, "this machine has no NVIDIA GPU");
  if (facts.bus) finding.because("the PCI bus has no NVIDIA graphics device");
  if (!facts.bus) finding.because("there is no PCI bus to list");
  if (driver_says_none) {
    finding.because(formatted("the driver library {} finds no device", driver.loaded_path));
  } else {
    finding.because("no NVIDIA driver is there to find one elsewhere");
    if (!facts.bus) finding.as(Confidence::likely);
  }
  return found(finding.because(wsl_evidence(facts)).fix(find_a_gpu(facts)).as_symptom());
}

}  // namespace

Check gpu_present() {
  return {.question = "Is there an NVIDIA GPU?",
          .rule = judge_gpu_present,
          .explained_by = {CheckId::environment_visible_devices, CheckId::device_available,
                           CheckId::health_faults},
          .provides = "a GPU",
          .level = Level::passive};
}

}  // namespace doctor::checks
