#include "probes/host_machine.hpp"

// nvidia-ctk 1.17.8, 1.18.2 and 1.20.0 wrote the files in tests/data/containers, for a stand-in
// driver 580.95.05 with two GPUs.
namespace doctor::testing {
namespace {

constexpr const char* broken = "container-toolkit-broken";
constexpr const char* toolkit_config = "/etc/nvidia-container-runtime/config.toml";
constexpr std::string_view with_runtime = R"({
    "runtimes": {
        "nvidia": {
            "args": [],
            "path": "nvidia-container-runtime"
        }
    }
})";

std::string written_by_toolkit(const std::string& name) {
  return file_text(source_path("tests/data/containers/" + name));
}

class ContainerMachine : public HostMachine {
 public:
  ContainerMachine() {
    world.edit<Request>().need = {{Capability::containers}};
    for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1"}) {
      library(name, file_text(build_path(formatted("tests/fakes/driver/{}", name))));
    }
  }

  /// The loader of the machine that runs the tests searches one of these folders.
  void library(const std::string& name, std::string_view bytes) const {
    for (const char* folder : {"/usr/lib/", "/usr/lib64/"}) file(folder + name, bytes);
  }

  void base_toolkit(const std::string& version = "1.17.8") {
    programs("nvidia-ctk nvidia-cdi-hook nvidia-container-runtime ldconfig");
    files.root.script("sbin/ldconfig", "");
    file(toolkit_config, written_by_toolkit("config.toml"));
    package("nvidia-container-toolkit-base", version + "-1");
  }
  void toolkit(const std::string& version = "1.17.8") {
    base_toolkit(version);
    programs("nvidia-container-runtime-hook nvidia-container-cli");
    package("nvidia-container-toolkit", version + "-1");
  }
  void docker(const std::string& version = "28.1.1") {
    programs("docker dockerd containerd");
    package("docker-ce", formatted("5:{}-1~ubuntu.24.04~noble", version));
  }
  void podman(const std::string& version) {
    programs("podman");
    package("podman", version + "+ds1-1");
  }
  void change_config(std::string_view from, std::string_view to) const {
    file(toolkit_config, replace_all(written_by_toolkit("config.toml"), from, to));
  }
  /// With every file that it names.
  void spec(const std::string& place, const std::string& name) const {
    const std::string text = written_by_toolkit(name);
    file(place, text);
    for (const std::string& word : words_of(replace_all(replace_all(text, "\"", " "), "\n", " "))) {
      const bool is_file =
          contains_any(path::name(word), {".", "nvidia", "card", "render", "socket", "dxg"});
      if (!word.starts_with('/') || !is_file || files.exists(word) || contains(text, word + "/")) {
        continue;
      }
      file(word);
    }
  }
  Works works() const { return report().capabilities.at("containers").works; }
};

TEST_CASE("Docker needs only the hook, and no entry in daemon.json") {
  ContainerMachine m;
  m.docker();
  m.toolkit();
  for (const char* check : {"container.toolkit", "container.runtime", "container.cgroups"}) {
    m.expect_pass(check);
  }
  CHECK(m.works() == Works::yes);
  for (const std::string& saved :
       Strings{"", "\xef\xbb\xbf" + replace_all(with_runtime, "\n", "\r\n")}) {
    m.file("/etc/docker/daemon.json", saved);
    m.expect_pass("container.runtime");
  }
}

TEST_CASE("a missing container toolkit counts only where containers are needed") {
  ContainerMachine m;
  m.docker();
  m.expect(broken, {"is not installed", "apt install nvidia-container-toolkit", "restart docker"});
  CHECK(m.works() == Works::no);
  m.world.edit<Request>().need.reset();
  CHECK(m.report().findings.empty());
}

TEST_CASE("a fault of an installed toolkit is a warning, unless containers are needed") {
  ContainerMachine m;
  m.docker();
  m.toolkit();
  m.remove("/usr/bin/nvidia-container-cli");
  m.expect(broken, {"lacks nvidia-container-cli", "apt install --reinstall"});
  CHECK(m.report().status == ReportStatus::broken);
  m.world.edit<Request>().need.reset();
  CHECK(m.report().status == ReportStatus::warnings);
}

TEST_CASE("the toolkit's parts and settings") {
  ContainerMachine m;
  m.docker();
  m.toolkit();
  SUBCASE("an old library") {
    m.package("libnvidia-container1", "1.13.5-1");
    m.expect(broken, {"libnvidia-container1 is 1.13.5-1"});
  }
  SUBCASE("a driver without its management library") {
    m.library("libnvidia-ml.so.1", "");
    m.expect("driver-library-missing", {"libnvidia-ml.so.1"});
  }
  SUBCASE("a stub that only this shell's variables hide") {
    m.library("libcuda.so.1", file_text(build_path("tests/fakes/stubs/libcuda.so.1")));
    m.expect("driver-library-missing", {"holds a stub"});
  }
  SUBCASE("a newer library") {
    m.package("libnvidia-container1", "1.18.0-1");
    m.expect_pass("container.toolkit");
  }
  SUBCASE("a config that is no TOML") {
    m.change_config("load-kmods = true", "load-kmods = yes");
    m.expect(broken, {"config.toml can't be read: line 12"});
  }
  SUBCASE("the root of a driver container that is gone") {
    m.change_config("#root =", "root =");
    m.expect(broken,
             {"/run/nvidia/driver, which is not there", "--set nvidia-container-cli.root="});
  }
  SUBCASE("a mode that refuses the hook") {
    m.change_config("mode = \"auto\"", "mode = \"cdi\"");
    m.expect(broken, {"is cdi, and there is no CDI spec", "cdi generate"});
    m.spec("/etc/cdi/nvidia.yaml", "cdi-1.17.yaml");
    m.expect(broken, {"nvidia-ctk runtime configure --runtime=docker"});
    m.file("/etc/docker/daemon.json", with_runtime);
    m.expect_pass("container.runtime");
  }
}

TEST_CASE("Docker's settings") {
  ContainerMachine m;
  m.docker();
  m.toolkit();
  SUBCASE("a comma too many") {
    m.file("/etc/docker/daemon.json", R"({"proxies": {"http-proxy": "http://a:secret@b",}})");
    m.expect(broken, {"will not start", "/etc/docker/daemon.json"});
    CHECK_LACKS(all_text(m.report().findings.at(0)), "secret");
  }
  SUBCASE("a runtime that has moved") {
    m.file("/etc/docker/daemon.json",
           replace_all(with_runtime, "\"nvidia-con", "\"/opt/nvidia-con"));
    m.expect(broken, {"/opt/nvidia-container-runtime, which is not there"});
    CHECK(m.works() == Works::yes);
  }
  SUBCASE("a default runtime with no entry") {
    m.file("/etc/docker/daemon.json", R"({"default-runtime": "nvidia"})");
    m.expect(broken, {"no container starts"});
    m.file("/etc/systemd/system/docker.service.d/override.conf",
           "[Service]\nExecStart=/usr/bin/dockerd "
           "--add-runtime=nvidia=/usr/bin/nvidia-container-runtime\n");
    m.expect_pass("container.runtime");
  }
  SUBCASE("a file that is nested deeper than the doctor reads") {
    m.file("/etc/docker/daemon.json", std::string(100, '[') + std::string(100, ']'));
    CHECK(m.report().status == ReportStatus::incomplete);
    CHECK(m.report().findings.empty());
  }
  SUBCASE("a file that only root may read") {
    m.files.closed = "/etc/docker/daemon.json";
    CHECK(m.report().status == ReportStatus::incomplete);
    CHECK(m.report().findings.empty());
  }
}

TEST_CASE("no-cgroups must be on for rootless Docker, and off for root's") {
  ContainerMachine m;
  m.docker();
  m.toolkit();
  m.change_config("#no-cgroups = false", "no-cgroups = true");
  m.expect(broken, {"Unknown Error", "--set nvidia-container-cli.no-cgroups=false"});
  m.file("/home/alice/.config/systemd/user/docker.service",
         "ExecStart=/usr/bin/dockerd-rootless.sh\n");
  m.expect_pass("container.cgroups");
  m.files.environment.set("HOME", "/root");
  CHECK(m.report().findings.empty());
  CHECK(m.works() == Works::unknown);
  m.files.environment.set("HOME", "/home/alice");
  m.change_config("#no-cgroups", "no-cgroups");
  m.expect(broken, {"rootless Docker", "no-cgroups=true"});
}

TEST_CASE("each layout of a CDI spec passes, until the driver is upgraded") {
  for (const std::string name : {"cdi-1.17.yaml", "cdi-1.18.json", "cdi-1.20.yaml"}) {
    INFO(name);
    ContainerMachine m;
    m.podman("5.4.2");
    m.base_toolkit();
    const std::string place = "/etc/cdi/nvidia" + name.substr(name.rfind('.'));
    m.expect(broken, {"no CDI spec", "cdi generate --output=/etc/cdi/nvidia.yaml"});
    m.spec(place, name);
    m.expect_pass("container.cdi");
    CHECK(m.works() == Works::yes);
    m.world.edit<KernelModule>().version = "580.105.08";
    m.expect(broken, {"is for driver 580.95.05", "cdi generate --output=" + place});
    m.world.edit<KernelModule>().version = "580.95.05";
    m.remove("/usr/bin/nvidia-smi");
    m.expect(broken, {"not there: /usr/bin/nvidia-smi"});
  }
}

TEST_CASE("WSL's spec names no version") {
  ContainerMachine m;
  m.podman("5.4.2");
  m.base_toolkit();
  m.spec("/etc/cdi/nvidia.yaml", "cdi-wsl-1.20.yaml");
  m.expect_pass("container.cdi");
}

TEST_CASE("which CDI spec counts") {
  ContainerMachine m;
  m.base_toolkit("1.20.0");
  m.spec("/var/run/cdi/nvidia.yaml", "cdi-1.20.yaml");
  const std::string stale =
      replace_all(written_by_toolkit("cdi-1.17.yaml"), "580.95.05", "570.1.2");
  SUBCASE("a fresh one hides a stale one") {
    m.podman("5.6.0");
    m.file("/etc/cdi/nvidia.yaml", stale);
    m.expect_pass("container.cdi");
  }
  SUBCASE("but not from Podman 5.5") {
    m.podman("5.5.2");
    m.file("/etc/cdi/nvidia.yaml", stale);
    m.expect(broken, {"--output=/etc/cdi/nvidia.yaml"});
  }
  SUBCASE("two in one folder") {
    m.podman("5.6.0");
    m.file("/var/run/cdi/old.yaml", stale);
    m.expect(broken, {"use neither", "old.yaml /var/run/cdi/old.yaml.old"});
  }
  SUBCASE("a format that Podman 4 can't read") {
    m.podman("4.9.3");
    m.expect(broken, {"cdiVersion 0.7",
                      "/etc/cdi/nvidia.yaml --feature-flag no-additional-gids-for-device-nodes"});
    m.spec("/etc/cdi/nvidia.yaml", "cdi-1.17.yaml");
    m.expect_pass("container.cdi");
  }
  SUBCASE("both are stale") {
    m.podman("5.6.0");
    m.file("/etc/cdi/nvidia.yaml", stale);
    m.world.edit<KernelModule>().version = "590.44.01";
    m.expect(broken, {"--output=/var/run/cdi/nvidia.yaml", "--output=/etc/cdi/nvidia.yaml"});
  }
  SUBCASE("a device number of an earlier boot") {
    m.podman("5.6.0");
    m.file("/proc/devices", "Character devices:\n195 nvidia\n510 nvidia-uvm\n");
    m.expect_pass("container.cdi");
    m.file("/proc/devices", "Character devices:\n195 nvidia\n509 nvidia-uvm\n");
    m.expect(broken, {"earlier boot"});
  }
  SUBCASE("another maker's") {
    m.podman("5.6.0");
    m.file("/etc/cdi/amd.yaml", replace_all(stale, "nvidia.com/gpu", "amd.com/gpu"));
    m.expect_pass("container.cdi");
  }
}

TEST_CASE("a stale spec stops --gpus only from Docker 29.2 on") {
  for (const auto& [version, works] : {std::pair{"28.5.1", Works::yes}, {"29.2.0", Works::no}}) {
    ContainerMachine m;
    m.docker(version);
    m.toolkit("1.18.2");
    m.spec("/etc/cdi/nvidia.json", "cdi-1.18.json");
    m.remove("/run/nvidia-persistenced/socket");
    m.expect(broken, {"out of date"});
    CHECK(m.works() == works);
  }
}

TEST_CASE("a spec that is cut short is one fault, not also a missing spec") {
  ContainerMachine m;
  m.podman("5.4.2");
  m.base_toolkit();
  m.file("/etc/cdi/nvidia.json", written_by_toolkit("cdi-1.18.json").substr(0, 900));
  m.expect(broken, {"damaged", "--output=/etc/cdi/nvidia.json"});
}

TEST_CASE("an engine that is not set up for GPUs is a note, beside one that is") {
  ContainerMachine m;
  m.docker();
  m.podman("4.9.3");
  m.toolkit();
  m.expect_pass("container.runtime");
  CHECK(m.report().findings.at(0).severity == Severity::note);
}

TEST_CASE("containerd must import NVIDIA's drop-in, unless nerdctl serves") {
  ContainerMachine m;
  m.programs("containerd");
  m.toolkit("1.20.0");
  m.file("/etc/containerd/conf.d/99-nvidia.toml", written_by_toolkit("99-nvidia.toml"));
  m.file("/etc/containerd/config.toml",
         "imports = [\"/etc/containerd/conf.d/*.toml\"]\nversion = 3\n");
  m.expect_pass("container.runtime");
  m.file("/etc/containerd/config.toml", "oom_score = 0\n");
  m.expect(broken, {"does not import", "--runtime=containerd", "add `version = 2`"});
  m.file("/etc/containerd/config.toml",
         "version = 2\nimports = ['conf.d/*.toml']\ndisabled_plugins = "
         "['io.containerd.grpc.v1.cri']\n");
  m.expect(broken, {"take cri out"});
  m.programs("nerdctl");
  m.expect_pass("container.runtime");
}

TEST_CASE("Docker's snap has its own toolkit, which the host's breaks from 29.2 on") {
  ContainerMachine m;
  m.file("/snap/docker/current/meta/snap.yaml", "name: docker\nversion: 29.2.0\n");
  m.file("/etc/docker/daemon.json", with_runtime);
  m.expect(broken, {"does not read /etc/docker/daemon.json"});
  m.file("/var/snap/docker/current/config/daemon.json", with_runtime);
  m.expect_pass("container.runtime");
  m.toolkit();
  m.expect(broken, {"apt remove nvidia-container-toolkit-base nvidia-container-toolkit"});
  m.file("/snap/docker/current/meta/snap.yaml", "name: docker\nversion: '28.4.0'\n");
  m.expect_pass("container.runtime");
}

TEST_CASE("a host whose containers are set up elsewhere gets no verdict") {
  for (const char* sign : {"/etc/NIXOS", "/usr/local/nvidia/toolkit/x", "/opt/docker-desktop/x"}) {
    const ContainerMachine m;
    m.programs("docker");
    m.file(sign);
    CHECK(m.report().findings.empty());
    CHECK(m.works() == Works::unknown);
  }
}

TEST_CASE("containers need the host's driver, but not this shell's variables") {
  ContainerMachine m;
  m.docker();
  m.toolkit();
  m.world.set("CUDA_VISIBLE_DEVICES", "");
  m.world.init_fails(100);
  CHECK(m.works() == Works::yes);
  m.world.no_gpu();
  CHECK(m.works() == Works::no);
}

}  // namespace
}  // namespace doctor::testing
