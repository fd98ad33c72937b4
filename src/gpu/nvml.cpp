#include "gpu/nvml.hpp"

#include <vector>

#include "util/format.hpp"

namespace doctor::gpu {
namespace {

// Most fields are unsupported on some GPU or driver, which is no fault.
template <class Entry, class... Args>
bool answers(const Entry& entry, Args... arguments) {
  return entry.exported() && entry.attempt(arguments...) == 0;
}

std::optional<int> mig_instances(const Nvml& nvml, Handle device) {
  unsigned current = 0;
  unsigned pending = 0;
  unsigned capacity = 0;
  if (!answers(nvml.mig_mode, device, &current, &pending) || current == 0) return std::nullopt;
  if (!answers(nvml.mig_capacity, device, &capacity)) return std::nullopt;
  int instances = 0;
  for (unsigned index = 0; index < capacity; ++index) {
    Handle instance = nullptr;
    instances += answers(nvml.mig_device, device, index, &instance) ? 1 : 0;
  }
  return instances;
}

std::vector<GpuProcess> running_processes(const Nvml& nvml, Handle device) {
  std::vector<NvmlProcess> listed(256);
  auto count = static_cast<unsigned>(listed.size());
  if (!answers(nvml.processes, device, &count, listed.data())) return {};
  listed.resize(std::min<std::size_t>(count, listed.size()));
  std::vector<GpuProcess> processes;
  for (const NvmlProcess& process : listed) {
    const bool memory_known = process.used_memory != ~0ULL;
    processes.push_back(
        {static_cast<int>(process.pid), "", memory_known ? process.used_memory : 0});
  }
  return processes;
}

template <class Entry, class... Args>
std::optional<int> number(const Entry& entry, unsigned divisor, Args... arguments) {
  unsigned value = 0;
  return answers(entry, arguments..., &value)
             ? std::optional(static_cast<int>(std::min(value / divisor, 1U << 30)))
             : std::nullopt;
}

void read_changing_state(const Nvml& nvml, Handle device, ManagedGpu& gpu) {
  gpu.pcie_generation = number(nvml.pcie_generation, 1, device);
  gpu.pcie_width = number(nvml.pcie_width, 1, device);
  gpu.pcie_replays = number(nvml.pcie_replays, 1, device);
  gpu.temperature_c = number(nvml.temperature, 1, device, nvml_gpu_sensor);
  gpu.power_w = number(nvml.power, 1000, device);
  gpu.clock_mhz = number(nvml.clock, 1, device, nvml_sm_clock);
  if (unsigned long long reasons = 0; answers(nvml.throttle_reasons, device, &reasons))
    gpu.throttle_reasons = reasons;
  if (unsigned long long errors = 0;
      answers(nvml.ecc_errors, device, nvml_uncorrected, nvml_volatile, &errors))
    gpu.uncorrected_ecc_errors = errors;
}

void read_configuration(const Nvml& nvml, Handle device, ManagedGpu& gpu) {
  if (std::array<char, 97> text{}; answers(nvml.name, device, text.data(), 96U))
    gpu.name = text.data();
  if (std::array<char, 33> text{}; answers(nvml.vbios, device, text.data(), 32U))
    gpu.vbios = text.data();
  if (NvmlPci pci{}; answers(nvml.pci, device, &pci)) {
    gpu.pci = formatted("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
    gpu.pci_id = static_cast<int>(pci.device_and_vendor >> 16);
  }
  int state = 0;
  int pending = 0;
  if (answers(nvml.persistence, device, &state)) gpu.persistence = state != 0;
  if (answers(nvml.ecc_mode, device, &state, &pending)) gpu.ecc = state != 0;
  gpu.retirement_pending |= answers(nvml.retirement_pending, device, &state) && state != 0;
  gpu.pcie_max_generation = number(nvml.pcie_max_generation, 1, device);
  gpu.pcie_max_width = number(nvml.pcie_max_width, 1, device);
  gpu.slowdown_temperature_c =
      number(nvml.temperature_threshold, 1, device, nvml_slowdown_threshold);
  gpu.power_limit_w = number(nvml.power_limit, 1000, device);
  for (unsigned link = 0; link < nvml_most_links; ++link)
    gpu.nvlinks_up += answers(nvml.nvlink_state, device, link, &state) && state != 0 ? 1 : 0;
  if (NvmlFabric fabric{}; answers(nvml.fabric, device, &fabric) && fabric.state != 0)
    gpu.fabric_ready = fabric.state == nvml_fabric_completed && fabric.status == 0;
}

}  // namespace

ManagedGpu Nvml::query(unsigned index) const {
  ManagedGpu gpu{.index = static_cast<int>(index)};
  Handle handle = nullptr;
  const int code = device.attempt(index, &handle);
  gpu.lost = code == nvml_gpu_is_lost;
  if (code != 0) return gpu;
  if (std::array<char, 97> text{}; answers(uuid, handle, text.data(), 96U)) gpu.uuid = text.data();
  if (int mode = 0; answers(compute_mode, handle, &mode)) gpu.compute_mode = mode;
  if (NvmlMemory sizes{}; answers(memory, handle, &sizes)) gpu.free_bytes = sizes.free;
  unsigned ignored = 0;
  unsigned pending = 0;
  unsigned failed = 0;
  if (answers(remapped_rows, handle, &ignored, &ignored, &pending, &failed)) {
    gpu.row_remap_failed = failed != 0;
    gpu.retirement_pending = pending != 0;
  }
  read_configuration(*this, handle, gpu);
  read_changing_state(*this, handle, gpu);
  gpu.mig_instances = mig_instances(*this, handle);
  gpu.processes = running_processes(*this, handle);
  return gpu;
}

GpuStatus Nvml::list() const {
  constexpr unsigned most_gpus = 256;
  GpuStatus status;
  unsigned count = 0;
  device_count(&count);
  for (unsigned index = 0; index < std::min(count, most_gpus); ++index)
    status.gpus.push_back({.index = static_cast<int>(index)});
  if (std::array<char, 81> text{}; answers(driver_version, text.data(), 80U))
    status.driver_version = text.data();
  return status;
}

std::optional<ManagedGpu> Nvml::sample(const std::string& pci_address) const {
  Handle handle = nullptr;
  if (!answers(device_at, pci_address.c_str(), &handle)) return std::nullopt;
  ManagedGpu gpu;
  read_changing_state(*this, handle, gpu);
  return gpu;
}

}  // namespace doctor::gpu
