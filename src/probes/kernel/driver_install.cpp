#include "probes/children.hpp"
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
    if (is_driver_package(name))
      install.packages.push_back({std::string(name), std::string(version)});
  };
  if (const auto status = context.files.map("/var/lib/dpkg/status");
      status && !status->bytes.empty()) {
    install.package_manager = "dpkg";
    for (std::string_view rest = status->bytes; !rest.empty(); rest = after(rest, "\n\n")) {
      const std::string_view record = before(rest, "\n\n");
      const std::string_view name = before(after(record, "Package: "), "\n");
      if (is_driver_package(name) && value_of_key(record, "Status", ':').ends_with(" installed")) {
        add(name, value_of_key(record, "Version", ':'));
      }
    }
  } else if (context.files.is_folder("/var/lib/pacman/local")) {
    install.package_manager = "pacman";
    for (const std::string& file : context.files.matching("/var/lib/pacman/local", "*/desc")) {
      if (!is_driver_package(file)) continue;
      const std::string record = context.files.text(file);
      add(before(after(record, "%NAME%\n"), "\n"), before(after(record, "%VERSION%\n"), "\n"));
    }
  } else if (context.files.exists("/var/lib/rpm") ||
             context.files.exists("/usr/lib/sysimage/rpm")) {
    install.package_manager = "rpm";
    const std::string listed = ask_system_tool(
        context, paths, {"rpm", "-qa", "--qf", "%{NAME} %{VERSION}\\n", "*nvidia*"});
    for (const auto line : lines_of(listed)) add(before(line, " "), after(line, " "));
  }
}

std::string module_of_kernel(const os::Files& files, const std::string& folder) {
  const std::string dependencies = files.text(folder + "/modules.dep", 16U << 20);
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
  for (const std::string& folder : context.files.matching("/lib/modules", "*")) {
    const std::string file = module_of_kernel(context.files, folder);
    if (path::name(folder) == platform.kernel) {
      install.module_file = file;
    } else if (!file.empty()) {
      install.other_kernels.push_back(path::name(folder));
    }
  }
  install.kernel_headers = context.files.is_folder("/lib/modules/" + platform.kernel + "/build");
  for (const std::string& source : context.files.matching("/var/lib/dkms", "nvidia*/*/source")) {
    install.dkms_module = after(path::parent(source), "/dkms/");
  }
  if (install.module_file.empty()) return;
  // modinfo reads the compressed modules that most distributions ship.
  if (const std::string info = ask_system_tool(context, paths, {"modinfo", install.module_file});
      !info.empty()) {
    install.module_version = value_of_key(info, "version", ':');
    install.module_signed = !value_of_key(info, "signer", ':').empty();
  }
  if (install.module_version.empty())
    install.module_version = dotted_number_in(install.dkms_module);
  const auto file = context.files.info(install.module_file);
  const auto booted = leading_number(value_of_key(context.files.text("/proc/stat"), "btime", ' '));
  install.booted_after_install = file && booted && *booted > file->changed_at;
}

std::string what_disables_module(const os::Files& files) {
  for (const std::string& word : words_of(files.text("/proc/cmdline"))) {
    if (word.starts_with("module_blacklist=") && has(split(after(word, "="), ','), "nvidia"))
      return "/proc/cmdline";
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
            is_one_of(path::name(words[2]), {"off", "false", "true"}))
          return file;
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

}  // namespace

Observed<DriverInstall> driver_install(const Context& context, const Platform& platform,
                                       const SearchPaths& paths, const Observed<PciBus>& bus,
                                       const Eventually<DriverApi>& driver) {
  const auto api = driver.wait(context.deadline.allowed() / 2);
  if (api && api->works())
    return Missing{Reason::not_applicable, "looked at only where the driver fails"};
  DriverInstall install;
  find_packages(context, paths, install);
  find_modules(context, platform, paths, install);
  install.runfile = context.files.exists("/usr/bin/nvidia-uninstall") ||
                    context.files.exists("/var/lib/nvidia/log");
  install.disabled_by = what_disables_module(context.files);
  install.secure_boot = secure_boot_on(context.files);
  if (bus && bus->nvswitches > 0 && platform.container == Container::none) {
    install.fabric_manager_running = std::ranges::any_of(
        context.files.matching("/proc", "*/comm"), [&](const std::string& file) {
          return context.files.text(file).starts_with("nv-fabricmanag");
        });
  }
  return install;
}

}  // namespace doctor::probes
