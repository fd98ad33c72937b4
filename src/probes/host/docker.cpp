#include "probes/host/containers.hpp"
#include "util/json.hpp"
#include "util/lists.hpp"
#include "util/over_limit.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

struct DockerRuntime {
  std::string path;
};
BOOST_DESCRIBE_STRUCT(DockerRuntime, (), (path))

void read_daemon_json(const os::Files& files, ContainerEngine& engine) {
  const std::string text = config_text(files, engine.config, engine.unread).value_or("");
  if (trim(text).empty()) return;
  std::optional<std::map<std::string, DockerRuntime>> runtimes;
  std::optional<std::map<std::string, bool>> features;
  std::optional<std::string> default_runtime;
  std::optional<Strings> folders;
  try {
    const Json json = parse_json(text);
    read_member(json, "runtimes", runtimes);
    read_member(json, "features", features);
    read_member(json, "default-runtime", default_runtime);
    read_member(json, "cdi-spec-dirs", folders);
  } catch (const OverLimit& error) {
    engine.unread = error.as_unread(engine.config);
    return;
  } catch (const InputError& error) {
    // The rest quotes the file, which may hold a proxy's password.
    engine.config_error = before(error.what(), "; last read");
    return;
  }
  engine.nvidia_is_default = default_runtime == "nvidia";
  if (features && features->contains("cdi")) engine.cdi = features->at("cdi");
  if (folders) engine.spec_folders = *folders;
  if (runtimes && runtimes->contains("nvidia")) {
    engine.nvidia_runtime = {"runtimes.nvidia.path", runtimes->at("nvidia").path};
  }
}

// The value that the service gives to one of dockerd's options.
std::string service_option(const Strings& words, const std::string& option) {
  std::string value;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == option && i + 1 < words.size()) value = words[i + 1];
    if (words[i].starts_with(option + "=")) value = after(words[i], "=");
  }
  return value;
}

ContainerEngine docker_of_system(const os::Files& files) {
  Strings units{"/usr/lib/systemd/system/docker.service", "/etc/systemd/system/docker.service"};
  append(units, files.matching("/etc/systemd/system/docker.service.d", "*.conf"));
  Strings words;
  for (const std::string& unit : units) {
    const std::string text = files.text(unit);
    for (const auto line : lines_of(text)) append(words, words_of(before(line, "#")));
  }
  ContainerEngine engine{.spec_folders = usual_spec_folders};
  engine.config = or_else(service_option(words, "--config-file"), "/etc/docker/daemon.json");
  if (const std::string added = service_option(words, "--add-runtime");
      added.starts_with("nvidia=")) {
    engine.nvidia_runtime = {"--add-runtime", std::string(after(added, "="))};
  }
  return engine;
}

// `docker` alone is only a client, or Podman's script of that name.
bool has_docker_of_system(const os::Files& files) {
  const std::string masked = "/dev/null";
  if (files.link_target("/etc/systemd/system/docker.service").value_or("") == masked) return false;
  if (!program_for_daemons(files, "dockerd").empty()) return true;
  const std::string client = program_for_daemons(files, "docker");
  return !client.empty() && files.exists("/etc/docker/daemon.json") &&
         !contains(files.text(client, 1024), "podman");
}

std::optional<ContainerEngine> docker_of_snap(const os::Files& files) {
  const std::string about =
      or_else(files.text("/snap/docker/current/meta/snap.yaml"),
              files.text("/var/lib/snapd/snap/docker/current/meta/snap.yaml"));
  const std::string config = "/var/snap/docker/current/config/daemon.json";
  if (about.empty() && !files.exists(config)) return std::nullopt;
  return ContainerEngine{EngineKind::snap_docker,
                         Version::parse(dotted_number_in(value_of_key(about, "version", ':'))),
                         config};
}

std::optional<ContainerEngine> docker_of_user(const Context& context) {
  const os::Files& files = context.files;
  const std::string folder = user_config_folder(context);
  const std::string config = path::join(folder, "docker/daemon.json");
  const std::string unit = files.text(path::join(folder, "systemd/user/docker.service"));
  const bool has_script = !program_for_daemons(files, "dockerd-rootless.sh").empty();
  if (!contains(unit, "rootless") && !(has_script && files.exists(config))) return std::nullopt;
  ContainerEngine engine{.kind = EngineKind::rootless_docker, .config = config};
  engine.spec_folders = usual_spec_folders;
  engine.spec_folders.push_back(path::join(folder, "cdi"));
  return engine;
}

}  // namespace

std::vector<ContainerEngine> docker_engines(const Context& context) {
  const os::Files& files = context.files;
  const auto snap = docker_of_snap(files);
  std::vector<ContainerEngine> engines;
  const bool is_snaps_client = snap && program_for_daemons(files, "dockerd").empty();
  if (has_docker_of_system(files) && !is_snaps_client) engines.push_back(docker_of_system(files));
  if (const auto rootless = docker_of_user(context)) engines.push_back(*rootless);
  if (snap) engines.push_back(*snap);
  for (ContainerEngine& engine : engines) {
    read_daemon_json(files, engine);
    if (!engine.nvidia_runtime) continue;
    // The snap's paths hold only inside it.
    engine.nvidia_runtime->exists =
        engine.kind == EngineKind::snap_docker ||
        !program_for_daemons(files, engine.nvidia_runtime->name).empty();
  }
  return engines;
}

}  // namespace doctor::probes
