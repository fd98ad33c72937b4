#include "output/versions.hpp"

#include <algorithm>

#include "model/facts/all.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::output {
namespace {

/// For a fact without a value. Empty where the doctor had no reason to look.
template <class T>
std::string why_no(const Facts& facts) {
  const Facts::Slot& slot = facts.slot(fact_id<T>);
  if (!slot.requested() || slot.value) return "";
  if (slot.why.reason == Reason::absent) return "none found";
  return slot.is_unknown() ? formatted("not known ({})", slot.why.reason) : "";
}

std::string joined_parts(Strings parts) {
  std::erase(parts, "");
  return join(parts, ", ");
}

Strings gpu_names(const Report& report) {
  const Facts& facts = report.record.facts;
  Strings seen_by_cuda;
  for (const Device& gpu : facts.get<DriverApi>().value_or({}).devices) {
    if (gpu.name.empty()) continue;
    seen_by_cuda.push_back(gpu.sm > 0 ? formatted("{} (sm_{})", gpu.name, gpu.sm) : gpu.name);
  }
  Strings names;
  for (const ManagedGpu& gpu : facts.get<GpuStatus>().value_or({}).gpus) names.push_back(gpu.name);
  if (names.empty() && report.gpus) {
    for (const GpuResult& gpu : *report.gpus) names.push_back(gpu.name);
  }
  if (names.empty()) {
    for (const DisplayAdapter& adapter : facts.get<DisplayAdapters>().value_or({}).all) {
      if (adapter.nvidia) names.push_back(adapter.name);
    }
  }
  std::erase(names, "");
  return seen_by_cuda.size() >= names.size() ? seen_by_cuda : names;
}

std::string gpu_versions(const Report& report) {
  std::map<std::string, std::size_t> models;
  for (const std::string& name : gpu_names(report)) ++models[name];
  Strings parts;
  for (const auto& [name, count] : models) {
    parts.push_back(count == 1 ? name : formatted("{} x {}", count, name));
  }
  if (!parts.empty()) return join(parts, ", ");
  const auto* bus = report.record.facts.find<PciBus>();
  if (bus == nullptr) return why_no<PciBus>(report.record.facts);
  if (bus->gpus.empty()) return "none on the PCI bus";
  return formatted("{} on the PCI bus (device id {:04x})", counted(bus->gpus.size(), "NVIDIA GPU"),
                   bus->gpus.front().device_id);
}

std::string driver_versions(const Facts& facts) {
  std::string version = or_else(facts.get<KernelModule>().value_or({}).version,
                                facts.get<GpuStatus>().value_or({}).driver_version);
  for (const DisplayAdapter& adapter : facts.get<DisplayAdapters>().value_or({}).all) {
    version = or_else(version, adapter.nvidia_driver);
  }
  Strings parts{version};
  bool is_stub = false;
  if (const auto* library = facts.find<DriverLibrary>()) {
    const LibraryFile* picked = library->versioned.picked();
    is_stub = picked != nullptr && picked->stub;
    if (picked == nullptr) {
      parts.emplace_back("no driver library found");
    } else if (is_stub) {
      parts.emplace_back(version.empty() ? "unknown, as a stub is loaded" : "but a stub is loaded");
    } else if (picked->version != version && contains(picked->version, '.')) {
      parts.push_back("library " + picked->version);
    }
  }
  const auto* driver = facts.find<DriverApi>();
  if (driver != nullptr && driver->cuda_version && !is_stub) {
    parts.push_back(formatted("supports CUDA {}", *driver->cuda_version));
  }
  return or_else(joined_parts(parts), why_no<DriverLibrary>(facts));
}

std::string toolkit_versions(const Facts& facts) {
  const auto* toolkits = facts.find<Toolkits>();
  if (toolkits == nullptr) return why_no<Toolkits>(facts);
  const Toolkit* active = toolkits->active();
  if (active == nullptr) return "none found";
  const std::string version = active->version ? active->version->str() : "of unknown version";
  std::string text = formatted("CUDA {} in {}", version, active->root);
  if (toolkits->all.size() > 1) text += ", and " + counted(toolkits->all.size() - 1, "other");
  return text;
}

std::string compiler_versions(const Facts& facts) {
  const auto* host = facts.find<HostCompiler>();
  // Without a toolkit it is not looked for.
  if (host == nullptr) return facts.find<Nvcc>() != nullptr ? why_no<HostCompiler>(facts) : "";
  if (!host->compiler) return "none found";
  const Compiler& compiler = *host->compiler;
  if (compiler.version == Version{}) return compiler.path + ", of unknown version";
  return formatted("{} {}", compiler.family, compiler.version);
}

std::string system_versions(const Facts& facts) {
  const auto* platform = facts.find<Platform>();
  if (platform == nullptr) return why_no<Platform>(facts);
  const std::string name = or_else(platform->distribution, name_of(platform->os));
  Strings parts{std::string(trim(name + " " + platform->distribution_version)),
                platform->native.cpu};
  if (!platform->kernel.empty()) parts.push_back("kernel " + platform->kernel);
  if (platform->glibc) parts.push_back(formatted("glibc {}", *platform->glibc));
  if (platform->wsl > 0) parts.push_back(formatted("WSL {}", platform->wsl));
  if (platform->tegra) parts.emplace_back("Jetson");
  if (platform->container != Container::none) {
    parts.push_back(formatted("in a container ({})", platform->container));
  }
  return joined_parts(parts);
}

std::string python_versions(const Facts& facts) {
  const auto* python = facts.find<Interpreter>();
  if (python == nullptr) return why_no<Interpreter>(facts);
  if (python->version == Version{}) return python->path + ", of unknown version";
  return formatted("{}, {}", python->version, python->path);
}

std::string package_versions(const Facts& facts) {
  const auto* packages = facts.find<PythonPackages>();
  if (packages == nullptr) {
    return facts.find<Interpreter>() != nullptr ? why_no<PythonPackages>(facts) : "";
  }
  Strings parts;
  for (const GpuPackage& package : packages->gpu_packages) {
    std::string& text =
        parts.emplace_back(package.distribution.name + " " + package.distribution.version);
    if (!package.gpu_build) {
      text += " (CPU only)";
    } else if (package.cuda && !contains(text, "+cu")) {
      // The minor version is not always known.
      text += formatted(" (CUDA {})", package.cuda->major);
    }
  }
  const auto wheels = std::ranges::count_if(packages->distributions, [](const Distribution& each) {
    return each.name.starts_with("nvidia-");
  });
  if (wheels > 0) parts.push_back(counted(static_cast<std::size_t>(wheels), "NVIDIA wheel"));
  if (!packages->unread.empty()) parts.push_back(counted(packages->unread.size(), "unread folder"));
  return or_else(join(parts, ", "), "none that use the GPU");
}

}  // namespace

std::vector<VersionLine> versions_of(const Report& report) {
  const Facts& facts = report.record.facts;
  std::vector<VersionLine> lines{
      {"GPU", gpu_versions(report)},
      {"Driver", driver_versions(facts)},
      {"Toolkit", toolkit_versions(facts)},
      {"Compiler", compiler_versions(facts)},
      {"System", system_versions(facts)},
      {"Python", python_versions(facts)},
      {"Packages", package_versions(facts)},
      {"cuda-doctor", joined_parts({report.tool.version, report.created})}};
  std::erase_if(lines, [](const VersionLine& line) { return line.text.empty(); });
  return lines;
}

}  // namespace doctor::output
