#include "probes/host/containers.hpp"

#include "probes/host/packages.hpp"
#include "probes/linker.hpp"
#include "probes/probes.hpp"
#include "util/encoding.hpp"
#include "util/over_limit.hpp"
#include "util/path.hpp"
#include "util/toml.hpp"

namespace doctor::probes {
namespace {

void add_missing_files(const os::Files& files, const toml::table& config,
                       ContainerSettings& settings) {
  const auto need = [&](const char* key, const auto& exists) {
    const std::string name = config.at_path(key).value_or(std::string());
    if (!name.empty() && !exists(name)) settings.missing.push_back({key, name});
  };
  const auto is_program = [&](const std::string& name) {
    return !program_for_daemons(files, name).empty();
  };
  need("nvidia-container-cli.path", is_program);
  need("nvidia-container-cli.root", [&](const std::string& name) {
    return !files.info(path::join(name, "usr")).is(Reason::absent);
  });
  // The toolkit adds or drops ".real" by itself. Without the @, it names a file of the container.
  need("nvidia-container-cli.ldconfig", [&](const std::string& name) {
    const std::string plain(before(after(name, "@"), ".real"));
    return plain.empty() || is_program(plain) || is_program(plain + ".real") ||
           config.at_path("nvidia-container-cli.root").is_string();
  });
}

ContainerSettings toolkit_settings(const os::Files& files, const std::string& folder) {
  ContainerSettings settings{path::join(folder, "nvidia-container-runtime/config.toml")};
  try {
    const toml::table config =
        parse_toml(config_text(files, settings.path, settings.unread).value_or(""));
    const std::string mode = config.at_path("nvidia-container-runtime.mode").value_or("");
    settings.no_cgroups = config.at_path("nvidia-container-cli.no-cgroups").value_or(false);
    settings.refuses_hook =
        is_one_of(mode, {"cdi", "jit-cdi", "csv"}) &&
        !config.at_path("nvidia-container-runtime-hook.skip-mode-detection").value_or(false);
    settings.needs_spec = mode == "cdi";
    settings.names_cli = config.at_path("nvidia-container-cli.path").is_string();
    add_missing_files(files, config, settings);
  } catch (const OverLimit& error) {
    settings.unread = error.as_unread(settings.path);
  } catch (const InputError& error) {
    settings.error = error.what();
  }
  return settings;
}

// The daemon starts it, so the user's variables play no part.
Strings libraries_lacking_for(const Context& context, const Platform& platform,
                              const std::string& program) {
  const Loader loader({context.files, {}, context.deadline}, platform);
  const LinkPlan plan{.roots = {context.files.real_path(program)}};
  Strings lacking;
  for (const LinkedLibrary& library : resolve_linkage(context.files, loader, plan).libraries) {
    if (!is_usable(library)) lacking.push_back(library.name);
  }
  return lacking;
}

Keyword manager_of_containers(const os::Files& files, bool has_own_engine) {
  if (files.exists("/etc/NIXOS")) return "NixOS";
  if (files.exists("/usr/local/nvidia/toolkit")) return "the GPU Operator";
  if (has_own_engine) return {};
  if (files.exists("/mnt/wsl/docker-desktop") || files.exists("/opt/docker-desktop")) {
    return "Docker Desktop";
  }
  for (const char* folder :
       {"/var/lib/rancher", "/var/snap/microk8s", "/var/lib/k0s", "/etc/crio"}) {
    if (files.exists(folder)) return "Kubernetes";
  }
  return {};
}

void add_engines(const Context& context, ContainerHost& host) {
  const os::Files& files = context.files;
  host.engines = docker_engines(context);
  if (!program_for_daemons(files, "podman").empty()) {
    ContainerEngine podman{.kind = EngineKind::podman, .spec_folders = usual_spec_folders};
    for (const char* folder :
         {"/usr/share/containers/oci/hooks.d", "/etc/containers/oci/hooks.d"}) {
      podman.has_oci_hook |= !files.matching(folder, "*nvidia-hook.json").empty();
    }
    host.engines.push_back(podman);
  }
  host.managed_by = manager_of_containers(files, !host.engines.empty());
  if (auto containerd =
          containerd_engine(context, host.engines.empty() && host.managed_by.empty())) {
    host.engines.push_back(*containerd);
  }
  host.has_docker_client = !program_for_daemons(files, "docker").empty();
}

std::optional<EngineKind> engine_in_package(std::string_view name) {
  if (name == "podman") return EngineKind::podman;
  if (is_one_of(name, {"containerd", "containerd.io"})) return EngineKind::containerd;
  if (is_one_of(name, {"docker", "docker-ce", "docker.io", "moby-engine"})) {
    return EngineKind::docker;
  }
  return std::nullopt;
}

void add_packages(const Context& context, const SearchPaths& paths, ContainerHost& host) {
  const auto is_wanted = [](std::string_view name) {
    return contains(name, "nvidia-container") || engine_in_package(name);
  };
  for (const Package& package : installed_packages(context, paths, is_wanted).all) {
    const auto kind = engine_in_package(package.name);
    if (!kind) host.packages.push_back(package);
    for (ContainerEngine& engine : host.engines) {
      const bool is_rootless = engine.kind == EngineKind::rootless_docker;
      if (kind == (is_rootless ? EngineKind::docker : engine.kind)) {
        engine.version = Version::parse(package.upstream());
      }
    }
  }
}

}  // namespace

std::string program_for_daemons(const os::Files& files, const std::string& name) {
  return files.find_program(
      name, {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"});
}

std::string user_config_folder(const Context& context) {
  return or_else(context.variable("XDG_CONFIG_HOME"),
                 path::join(or_else(context.variable("HOME"), "/"), ".config"));
}

std::optional<std::string> config_text(const os::Files& files, const std::string& path,
                                       std::optional<Missing>& unread) {
  constexpr std::size_t limit = 2U << 20;
  Observed<std::string> bytes = files.read(path, limit + 1);
  if (bytes && bytes->size() > limit) {
    bytes = Missing{Reason::failed, "it has over " + byte_size(limit)};
  }
  if (bytes) return decoded_text(*bytes);
  if (bytes.is_unknown()) {
    unread = {bytes.why().reason, formatted("can't read {}: {}", path, bytes.why().detail)};
  }
  return std::nullopt;
}

// The driver comes first, since it makes the device files that a CDI spec names.
Observed<ContainerHost> container_host(const Context& context, const Platform& platform,
                                       const SearchPaths& paths,
                                       const Eventually<DriverApi>& driver) {
  const os::Files& files = context.files;
  ContainerHost host;
  add_engines(context, host);
  for (const char* name : {"nvidia-ctk", "nvidia-cdi-hook", "nvidia-container-runtime",
                           "nvidia-container-runtime-hook", "nvidia-container-cli"}) {
    if (!program_for_daemons(files, name).empty()) host.programs.emplace_back(name);
  }
  if (host.engines.empty() && host.programs.empty()) return host;

  add_packages(context, paths, host);
  host.settings = toolkit_settings(files, "/etc");
  host.user_sets_no_cgroups = toolkit_settings(files, user_config_folder(context)).no_cgroups;
  if (const std::string cli = program_for_daemons(files, "nvidia-container-cli"); !cli.empty()) {
    host.libraries_lacking = libraries_lacking_for(context, platform, cli);
  }
  host.others_run_rootless =
      !files.matching("/home", "*/.config/systemd/user/docker.service").empty();
  const DriverLibrary library =
      driver_library({files, {}, context.deadline}, platform).value_or({});
  if (const LibraryFile* picked = library.versioned.picked()) host.driver_library = *picked;
  host.has_nvml = !usable_path(library.nvml).empty();
  Strings folders = usual_spec_folders;
  for (ContainerEngine& engine : host.engines) {
    for (std::string& folder : engine.spec_folders) {
      folder = path::tidy(folder);
      if (folder == "/run/cdi") folder = usual_spec_folders.back();
      if (path::is_absolute(folder)) add_once(folders, folder);
    }
  }
  driver.wait(context.deadline.allowed() / 2);
  host.specs = cdi_specs_in(files, folders);
  return host;
}

}  // namespace doctor::probes
