#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/reflect.hpp"
#include "util/version.hpp"

/// The published builds of Python packages, from checks/data/builds. docs/packages.md explains each
/// member.
namespace doctor::knowledge {

struct Build {
  std::string name;
  std::string version;
  Strings extras;
  Strings also;
  std::optional<Version> cuda;
  std::vector<Version> python;
  std::vector<int> sm;
  std::optional<int> ptx;
  int oldest_sm = 0;
  Strings needs;
  Strings clashes;
  Strings pypi;
  Strings torch_index;
  bool untagged = false;
  std::optional<Version> glibc;
  std::vector<Version> torch_cuda;
  std::string remark;

  bool needs_torch() const;
  /// Where `driver` is not known, any PTX is taken to be readable.
  bool has_code_for(int gpu_sm, std::optional<Version> driver = {}) const;
};
BOOST_DESCRIBE_STRUCT(Build, (),
                      (name, version, extras, also, cuda, python, sm, ptx, oldest_sm, needs,
                       clashes, pypi, torch_index, untagged, glibc, torch_cuda, remark))

/// What a build must fit. Each is left out where it is not known.
struct InstallTarget {
  std::optional<Version> driver;
  std::vector<int> sms;
  Version python;
  std::string system = "x86_64";  ///< As the tables spell it: x86_64, aarch64 or windows.
  std::optional<Version> glibc;
};

enum class Obstacle { system, gpu, driver, python, glibc };
/// All that keeps the build from working there.
std::vector<Obstacle> obstacles(const Build& build, const InstallTarget& target);
/// Whether programs built with that major version of CUDA can run there.
bool cuda_major_fits(int major, const InstallTarget& target);

/// The ids of the tables.
Strings build_tables();
/// Oldest first. Empty where there is no such table.
std::span<const Build> builds_in(std::string_view table);
/// Those that can take the place of this distribution, or of the package with this id.
std::vector<Build> builds_for(const std::string& distribution);
/// The official wheel of a version such as "2.4.1+cu121". Null for any other version.
const Build* torch_wheel(std::string_view version);

/// "https://download.pytorch.org/whl/cu126"
std::string torch_index_url(Version cuda);

/// A development image in nvidia/cuda.
struct DockerImage {
  Version cuda;
  std::string tag;
};
BOOST_DESCRIBE_STRUCT(DockerImage, (), (cuda, tag))
std::span<const DockerImage> docker_images();

}  // namespace doctor::knowledge
