#include "probes/children.hpp"
#include "probes/evidence.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

bool is_driver_package(std::string_view name) {
  return contains_any(name, {"nvidia", "libcuda1", "cuda-drivers"}) &&
         !contains_any(name,
                       {"container", "docker", "nvidia-cuda-", "firmware", "settings", "prime"});
}

void find_packages(const Context& context, const SearchPaths& paths, DriverInstall& install) {
  const auto add = [&](std::string_view name, std::string_view version) {
    if (is_driver_package(name)) {
      install.packages.push_back({std::string(name), std::string(version)});
    }
  };
  const os::Files& files = context.files;
  const std::string dpkg_status = "/var/lib/dpkg/status";
  const os::MappedFile status = empty_if_absent(files.map(dpkg_status), dpkg_status);
  const std::string pacman = "/var/lib/pacman/local";
  if (!status.bytes.empty()) {
    install.package_manager = "dpkg";
    for (std::string_view rest = status.bytes; !rest.empty(); rest = after(rest, "\n\n")) {
      const std::string_view record = before(rest, "\n\n");
      const std::string_view name = before(after(record, "Package: "), "\n");
      if (is_driver_package(name) && value_of_key(record, "Status", ':').ends_with(" installed")) {
        add(name, value_of_key(record, "Version", ':'));
      }
    }
  } else if (files.is_folder(pacman)) {
    install.package_manager = "pacman";
    for (const std::string& name : names_in(files, pacman)) {
      if (!is_driver_package(name)) continue;
      const std::string record = whole_text(files, formatted("{}/{}/desc", pacman, name));
      add(before(after(record, "%NAME%\n"), "\n"), before(after(record, "%VERSION%\n"), "\n"));
    }
  } else if (files.exists("/var/lib/rpm") || files.exists("/usr/lib/sysimage/rpm")) {
    install.package_manager = "rpm";
    const Strings query{"rpm", "-qa", "--qf", "%{NAME} %{VERSION}\\n", "*nvidia*"};
    const std::string listed =
        empty_if_absent(ask_system_tool(context, paths, query), "rpm's list");
    for (const auto line : lines_of(listed)) add(before(line, " "), after(line, " "));
  }
}

std::string module_of_kernel(const os::Files& files, const std::string& folder) {
  const std::string dependencies = whole_text(files, folder + "/modules.dep");
  for (const auto line : lines_of(dependencies)) {
    const std::string_view file = before(line, ":");
    if (is_one_of(before(path::name(file), ".ko"),
                  {"nvidia", "nvidia-current", "nvidia-current-open"})) {
      return path::join(folder, file);
    }
  }
  // Installed, but depmod has not run since.
  for (const char* pattern :
       {"updates/dkms/nvidia.ko*", "extra/nvidia.ko*", "kernel/drivers/video/nvidia.ko*"}) {
    if (const Strings found = files.matching(folder, pattern); !found.empty()) return found.front();
  }
  return {};
}

void find_modules(const Context& context, const Platform& platform, const SearchPaths& paths,
                  DriverInstall& install) {
  const os::Files& files = context.files;
  for (const std::string& kernel : names_in(files, "/lib/modules")) {
    const std::string file = module_of_kernel(files, "/lib/modules/" + kernel);
    if (kernel == platform.kernel) {
      install.module_file = file;
    } else if (!file.empty()) {
      install.other_kernels.push_back(kernel);
    }
  }
  install.kernel_headers = files.is_folder("/lib/modules/" + platform.kernel + "/build");
  for (const std::string& module : names_in(files, "/var/lib/dkms")) {
    if (!module.starts_with("nvidia")) continue;
    const std::string folder = "/var/lib/dkms/" + module;
    for (const std::string& version : names_in(files, folder)) {
      if (files.exists(formatted("{}/{}/source", folder, version))) {
        install.dkms_module = path::join(module, version);
      }
    }
  }
  if (install.module_file.empty()) return;
  // modinfo reads the compressed modules that most distributions ship.
  const auto info = ask_system_tool(context, paths, {"modinfo", install.module_file});
  if (info && !info->empty()) {
    install.module_version = value_of_key(*info, "version", ':');
    install.module_signed = !value_of_key(*info, "signer", ':').empty();
  }
  if (install.module_version.empty()) {
    install.module_version = dotted_number_in(install.dkms_module);
  }
  const auto file = files.info(install.module_file);
  const auto booted =
      leading_number(value_of_key(files.text("/proc/stat", std::string::npos), "btime", ' '));
  install.booted_after_install = file && booted && *booted > file->changed_at;
}

std::string what_disables_module(const os::Files& files) {
  for (const std::string& word : words_of(files.text("/proc/cmdline"))) {
    if (word.starts_with("module_blacklist=") && has(split(after(word, "="), ','), "nvidia")) {
      return "/proc/cmdline";
    }
  }
  for (const char* folder : {"/etc/modprobe.d", "/lib/modprobe.d"}) {
    for (const std::string& file : files.matching(folder, "*.conf")) {
      const std::string text = files.text(file);
      for (const auto line : lines_of(text)) {
        const Strings words = words_of(line);
        if (words.size() != 3 || words[1] != "nvidia") continue;
        // A plain "blacklist" line stops only automatic loading, and the driver loads its module by
        // name.
        if (is_one_of(words[0], {"alias", "install"}) &&
            is_one_of(path::name(words[2]), {"off", "false", "true"})) {
          return file;
        }
      }
    }
  }
  return {};
}

bool secure_boot_on(const os::Files& files) {
  // An EFI variable is four bytes of attributes and then its value.
  const std::string variable =
      files.text("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c");
  return variable.size() > 4 && variable[4] == 1;
}

std::optional<bool> fabric_manager_running(const os::Files& files) {
  for (const std::string& file : files.matching("/proc", "*/comm")) {
    if (files.text(file).starts_with("nv-fabricmanag")) return true;
  }
  // /proc may hide the processes of other users.
  if (files.text("/proc/1/comm").empty()) return std::nullopt;
  return false;
}

}  // namespace

Observed<DriverInstall> driver_install(const Context& context, const Platform& platform,
                                       const SearchPaths& paths, const Observed<PciBus>& bus,
                                       const Eventually<DriverApi>& driver) {
  const auto api = driver.wait(context.deadline.allowed() / 2);
  if (api && api->works()) {
    return Missing{Reason::not_applicable, "looked at only where the driver fails"};
  }
  DriverInstall install;
  find_packages(context, paths, install);
  find_modules(context, platform, paths, install);
  install.runfile = context.files.exists("/usr/bin/nvidia-uninstall") ||
                    context.files.exists("/var/lib/nvidia/log");
  install.disabled_by = what_disables_module(context.files);
  install.secure_boot = secure_boot_on(context.files);
  if (bus && bus->nvswitches > 0 && platform.container == Container::none) {
    install.fabric_manager_running = fabric_manager_running(context.files);
  }
  return install;
}

}  // namespace doctor::probes
