#include "formats/bytes.hpp"
#include "formats/cdi.hpp"
#include "probes/host/containers.hpp"
#include "util/lists.hpp"
#include "util/over_limit.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

std::string uvm_major_number(const os::Files& files) {
  const std::string devices = files.text("/proc/devices");
  for (const auto line : lines_of(devices)) {
    if (line.ends_with(" nvidia-uvm")) return std::string(before(trim(line), " "));
  }
  return {};
}

void compare_with_host(const os::Files& files, const formats::CdiFile& file, CdiSpec& spec) {
  constexpr std::size_t most_to_name = 3;
  Strings named = file.host_files;
  // Without the driver no node is there, and that is not the spec's fault.
  const bool has_nodes = files.exists("/dev/nvidiactl") || files.exists("/dev/dxg");
  for (const auto& [node, major] : file.device_nodes) {
    if (has_nodes) named.push_back(node);
    if (node != "/dev/nvidia-uvm" || major.empty()) continue;
    spec.has_old_uvm_number = !is_one_of(uvm_major_number(files), {"", major});
  }
  for (const std::string& each : named) {
    const std::string name = path::name(each);
    const std::string version(after(name, ".so."));
    // A Jetson's is libcuda.so.1.1.
    if (starts_with_any(name, {"libcuda.so.", "libnvidia-ml.so."}) && leading_int(version) > 1) {
      spec.driver_version = version;
    }
    if (!path::is_absolute(each) || !files.info(each).is(Reason::absent)) continue;
    if (spec.missing.size() < most_to_name) spec.missing.push_back(each);
    ++spec.missing_count;
  }
}

std::optional<CdiSpec> gpu_spec_in(const os::Files& files, const std::string& file) {
  constexpr std::string_view gpu_kind = "nvidia.com/gpu";
  CdiSpec spec{file};
  const std::string text = config_text(files, file, spec.unread).value_or("");
  const bool may_be_for_gpus = contains(text, gpu_kind) || path::name(file).starts_with("nvidia");
  try {
    const formats::CdiFile parsed = formats::parse_cdi_file(text);
    if (parsed.kind != gpu_kind) return std::nullopt;
    spec.format = Version::parse(parsed.version).value_or(Version{});
    spec.devices = parsed.devices;
    std::erase_if(spec.devices, [](const auto& name) {
      return starts_with_any(name, {"GPU-", "MIG-"});
    });
    if (spec.devices.empty()) spec.devices = {"by UUID"};
    compare_with_host(files, parsed, spec);
    if (!contains(join(parsed.host_files, " "), ".so")) {
      spec.error = "it names no library of the driver";
    }
  } catch (const OverLimit& error) {
    if (!may_be_for_gpus) return std::nullopt;
    spec.unread = error.as_unread(file);
  } catch (const FormatError& error) {
    if (!may_be_for_gpus) return std::nullopt;
    if (!spec.unread) spec.error = error.what();
  }
  return spec;
}

}  // namespace

std::vector<CdiSpec> cdi_specs_in(const os::Files& files, const Strings& folders) {
  std::vector<CdiSpec> specs;
  for (const std::string& folder : folders) {
    const auto entries = files.list(folder);
    if (entries.is_unknown()) {
      specs.push_back(
          {path::join(folder, "*"),
           Missing{entries.why().reason, "can't read " + folder + ": " + entries.why().detail}});
    }
    for (const os::FolderEntry& entry : entries.value_or({})) {
      if (!entry.name.ends_with(".yaml") && !entry.name.ends_with(".json")) continue;
      if (auto spec = gpu_spec_in(files, path::join(folder, entry.name))) specs.push_back(*spec);
    }
  }
  return specs;
}

}  // namespace doctor::probes
