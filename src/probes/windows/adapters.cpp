#include "os/registry.hpp"
#include "probes/evidence.hpp"
#include "probes/probes.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

namespace registry = os::registry;

constexpr std::string_view display_class_id = "{4d36e968-e325-11ce-bfc1-08002be10318}";
constexpr const char* classes = R"(SYSTEM\CurrentControlSet\Control\Class\)";

// Windows's 32.0.15.6094 is NVIDIA's 560.94: the last five digits.
std::string nvidia_version(const std::string& windows_version) {
  const Strings parts = split(windows_version, '.');
  if (parts.size() != 4) return windows_version;
  const int number =
      leading_int(parts[2]).value_or(0) % 10 * 10000 + leading_int(parts[3]).value_or(0) % 10000;
  return formatted("{}.{:02}", number / 100, number % 100);
}

// From "...;PCI bus %1, device %2, function %3;(1,0,0)".
std::string pci_address(const std::string& location) {
  const Strings numbers = split(before(after(location, ";("), ")"), ',');
  if (numbers.size() != 3) return {};
  const auto number = [&](std::size_t i) { return leading_int(numbers[i]).value_or(0); };
  return formatted("0000:{:02x}:{:02x}.{:x}", number(0), number(1), number(2));
}

// `driver` names the key of the adapter's driver, and is empty where it has none.
DisplayAdapter adapter_of(const std::string& hardware_id, const std::string& driver) {
  const std::string key = classes + driver;
  const std::string id = lowercase(or_else(hardware_id, registry::text(key, "MatchingDeviceId")));
  const bool by_nvidia = contains(registry::text(key, "ProviderName"), "NVIDIA");
  DisplayAdapter adapter{.name = registry::text(key, "DriverDesc"),
                         .nvidia = contains(id, "ven_10de") || (id.empty() && by_nvidia),
                         .device_id = leading_int(after(id, "dev_"), 16).value_or(0)};
  if (by_nvidia) adapter.nvidia_driver = nvidia_version(registry::text(key, "DriverVersion"));
  return adapter;
}

Strings keys_under(const std::string& key) { return empty_if_absent(registry::subkeys(key), key); }

int watchdog_seconds() {
  const std::string key = R"(SYSTEM\CurrentControlSet\Control\GraphicsDrivers)";
  constexpr std::uint32_t usual_delay = 2;
  if (registry::number(key, "TdrLevel") == 0U) return 0;
  return static_cast<int>(registry::number(key, "TdrDelay").value_or(usual_delay));
}

}  // namespace

// A GPU without a driver is only among the PCI devices. Both lists remember devices that were taken
// out.
Observed<DisplayAdapters> display_adapters(const Context&) {
  const std::string devices = R"(SYSTEM\CurrentControlSet\Enum\)";
  DisplayAdapters adapters{.watchdog_seconds = watchdog_seconds()};
  Strings drivers_seen;
  for (const std::string& hardware : keys_under(devices + "PCI")) {
    for (const std::string& instance : keys_under(formatted("{}PCI\\{}", devices, hardware))) {
      const std::string id = formatted("PCI\\{}\\{}", hardware, instance);
      const std::string driver = lowercase(registry::text(devices + id, "Driver"));
      const bool is_display = driver.starts_with(display_class_id) ||
                              contains(registry::text(devices + id, "HardwareID"), "&CC_03");
      if (!is_display) continue;
      drivers_seen.push_back(driver);
      if (registry::device_is_gone(id)) continue;
      adapters.all.push_back(adapter_of(hardware, driver));
      adapters.all.back().address =
          pci_address(registry::text(devices + id, "LocationInformation"));
    }
  }
  for (const std::string& number : keys_under(classes + std::string(display_class_id))) {
    const std::string driver = formatted("{}\\{}", display_class_id, number);
    if (all_digits(number) && !has(drivers_seen, driver)) {
      adapters.all.push_back(adapter_of("", driver));
    }
  }
  return adapters;
}

Observed<PciBus> windows_pci_bus(const Context&, const DisplayAdapters& adapters) {
  PciBus bus;
  for (const DisplayAdapter& adapter : adapters.all) {
    if (!adapter.nvidia) continue;
    bus.gpus.push_back(
        {.address = or_else(adapter.address, formatted("adapter {}", bus.gpus.size())),
         .device_id = adapter.device_id,
         .driver = adapter.nvidia_driver.empty() ? "" : "nvidia"});
  }
  return bus;
}

Observed<DriverLibrary> windows_driver_library(const Context& context, const Platform& platform,
                                               const Observed<DisplayAdapters>& adapters) {
  DllSearch search(context, platform.native);
  search.add_system_folder();
  search.add_path();
  DllSearch nvml_search = search;
  // Where drivers before 2019 put it, and where programs look for it by themselves.
  nvml_search.add(path::join(context.variable("PROGRAMFILES"), "NVIDIA Corporation/NVSMI"),
                  LibraryOrigin::added_folder);
  search.add(windows_folder(context, "SysWOW64"), LibraryOrigin::elsewhere);
  DriverLibrary library{.versioned = search.find("nvcuda.dll"),
                        .nvml = nvml_search.find("nvml.dll")};
  for (const DisplayAdapter& adapter : adapters.value_or({}).all) {
    for (LibraryFile& file : library.versioned.files) {
      if (file.origin == LibraryOrigin::system && file.version.empty()) {
        file.version = adapter.nvidia_driver;
      }
    }
  }
  return library;
}

}  // namespace doctor::probes
