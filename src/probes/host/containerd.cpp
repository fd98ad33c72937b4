#include "probes/host/containers.hpp"
#include "util/lists.hpp"
#include "util/over_limit.hpp"
#include "util/path.hpp"
#include "util/toml.hpp"

namespace doctor::probes {
namespace {

constexpr const char* containerd_folder = "/etc/containerd";

// Each version of the config has its own name for the plugin.
void take_cri_settings(const os::Files& files, const toml::table& config, ContainerEngine& engine) {
  for (const char* plugin : {"cri", "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.runtime"}) {
    const auto cri = config["plugins"][plugin];
    if (const auto name = cri["containerd"]["default_runtime_name"].value<std::string>()) {
      engine.nvidia_is_default = name == "nvidia";
    }
    if (const auto cdi = cri["enable_cdi"].value<bool>()) engine.cdi = cdi;
    const auto program = cri["containerd"]["runtimes"]["nvidia"]["options"]["BinaryName"];
    if (const auto name = program.value<std::string>()) {
      engine.nvidia_runtime = {"BinaryName", *name, !program_for_daemons(files, *name).empty()};
    }
  }
}

toml::table read_containerd_config(const os::Files& files, const std::string& file,
                                   ContainerEngine& engine) {
  try {
    toml::table config = parse_toml(config_text(files, file, engine.unread).value_or(""));
    take_cri_settings(files, config, engine);
    return config;
  } catch (const OverLimit& error) {
    engine.unread = error.as_unread(file);
    return {};
  } catch (const InputError& error) {
    engine.config = file;
    engine.config_error = error.what();
    return {};
  }
}

Strings imported_files(const os::Files& files, const toml::table& config) {
  Strings imported;
  const toml::array* patterns = config["imports"].as_array();
  if (patterns == nullptr) return imported;
  for (const toml::node& each : *patterns) {
    std::string pattern = each.value_or(std::string());
    if (!path::is_absolute(pattern)) pattern = path::join(containerd_folder, pattern);
    append(imported, files.matching("/", path::tidy(pattern).substr(1)));
  }
  return imported;
}

}  // namespace

std::optional<ContainerEngine> containerd_engine(const Context& context, bool is_only_engine) {
  const os::Files& files = context.files;
  ContainerEngine engine{.kind = EngineKind::containerd,
                         .config = path::join(containerd_folder, "config.toml"),
                         .spec_folders = usual_spec_folders,
                         .has_nerdctl = !program_for_daemons(files, "nerdctl").empty()};
  if (program_for_daemons(files, "containerd").empty()) return std::nullopt;
  const toml::table config = read_containerd_config(files, std::string(engine.config), engine);
  engine.config_lacks_version = !config.empty() && !config.contains("version");
  for (std::size_t i = 0; const auto name = config["disabled_plugins"][i].value<std::string>();
       ++i) {
    engine.has_cri_off |= is_one_of(*name, {"cri", "io.containerd.grpc.v1.cri"});
  }
  const Strings imported = imported_files(files, config);
  for (const std::string& file : imported) read_containerd_config(files, file, engine);
  for (const std::string& file : files.matching(containerd_folder, "conf*.d/99-nvidia.toml")) {
    if (!has(imported, file)) engine.drop_in_not_imported = file;
  }
  // Docker runs one too, which needs no settings of its own.
  const bool is_used_directly = is_only_engine || engine.has_nerdctl || engine.nvidia_runtime ||
                                !engine.drop_in_not_imported.empty() ||
                                files.exists("/etc/kubernetes/kubelet.conf");
  if (!is_used_directly) return std::nullopt;
  return engine;
}

}  // namespace doctor::probes
