#include "checks/install/candidates.hpp"

#include "knowledge/packages.hpp"

namespace doctor::checks {
namespace {

using knowledge::Build;

int major_of(const Build& build) { return build.cuda.value_or(Version{}).major; }

// The tables hold only some releases. One between two rows of a kind is of that kind, and one after
// the last is taken to be like the last.
void add_installed_release(const Distribution& installed, std::optional<Version> cuda,
                           std::vector<Build>& builds) {
  const std::string version = public_version(installed.version);
  if (version.empty() || version.find_first_not_of("0123456789.") != std::string::npos) return;
  if (builds.empty() || is_in_table(installed)) return;
  const std::vector<Build> rows = builds;
  const auto is_later = [&](const Build& row) {
    return std::is_gt(compare_releases(row.version, version));
  };
  const Build* next = first_where(rows, is_later);
  for (Build row : rows) {
    const auto is_earlier_of_kind = [&](const Build& other) {
      return !is_later(other) && major_of(other) == major_of(row) && other.extras == row.extras;
    };
    if (row.version != (next != nullptr ? next : &rows.back())->version) continue;
    if (row.name != installed.name || !row.needs.empty()) continue;
    if (std::ranges::none_of(rows, is_earlier_of_kind)) {
      // Only the build in use is sure to exist. Its extras may not, unless they pick the CUDA.
      if (!cuda || cuda->major != major_of(row)) continue;
      if (cuda_major_in_name(row.name)) row.extras.clear();
    }
    row.version = version;
    row.python.clear();
    builds.push_back(row);
  }
}

bool is_installed_build(const Build& build, const GpuPackage* package) {
  if (package == nullptr || !package->gpu_build || build.name != package->distribution.name) {
    return false;
  }
  if (build.version != public_version(package->distribution.version)) return false;
  if (!build.cuda) return build.torch_index.empty();
  if (!package->cuda || build.name == "torch") return !package->cuda || build.cuda == package->cuda;
  return build.cuda->major == package->cuda->major;
}

Candidate candidate_of(const Build& build, bool from_torch_index, const std::string& old_version) {
  Candidate one{.name = build.name,
                .version = build.version,
                .cuda = build.cuda,
                .torch_cuda = build.torch_cuda,
                .build = build,
                .from_torch_index = from_torch_index,
                .keeps_release = Version::parse(old_version) == Version::parse(build.version)};
  for (const std::string& need : build.needs) one.needs.emplace_back(need);
  one.links_torch = build.needs_torch();
  return one;
}

/// Orders the candidates for one package.
struct Preference {
  std::string old_version;  ///< Empty where the newest is wanted.
  std::optional<int> cuda_major;
  std::optional<Version> driver;
  bool prefers_torch_index = false;
  bool follows_torch = false;  ///< NVIDIA's wheels for two CUDA versions do not get on.

  bool operator()(const Candidate& a, const Candidate& b) const {
    if ((old_version.empty() || follows_torch) && has_major(a) != has_major(b)) return has_major(a);
    if (a.version != b.version) return is_nearer(a.version, b.version);
    return rank_in_release(a) > rank_in_release(b);
  }

  bool has_major(const Candidate& one) const { return one.cuda && one.cuda->major == cuda_major; }

  // The same, then the next series up, then the next down. Of a series, its last.
  bool is_nearer(const std::string& a, const std::string& b) const {
    const auto series = Version::parse(old_version);
    const auto side = [&](const std::string& version) {
      if (version == old_version) return 0;
      return Version::parse(version) >= series ? 1 : 2;
    };
    if (series && side(a) != side(b)) return side(a) < side(b);
    if (series && side(a) == 1 && Version::parse(a) != Version::parse(b)) {
      return Version::parse(a) < Version::parse(b);
    }
    return std::is_gt(compare_releases(a, b));
  }

  // The newest CUDA that the driver fully supports, else the closest above it.
  std::tuple<bool, bool, Version> rank_in_release(const Candidate& one) const {
    Version closeness = one.cuda.value_or(Version{});
    if (driver && closeness > *driver) closeness = {-closeness.major, -closeness.minor};
    return {has_major(one), one.from_torch_index == prefers_torch_index, closeness};
  }
};

}  // namespace

bool is_in_table(const Distribution& distribution) {
  return std::ranges::any_of(knowledge::builds_for(distribution.name), [&](const Build& build) {
    return build.name == distribution.name && build.version == public_version(distribution.version);
  });
}

Candidate as_installed(const Distribution& distribution, const PythonPackages& installed) {
  Candidate one{.name = distribution.name,
                .version = distribution.version,
                .needs = distribution.required(),
                .from_torch_index = distribution.tagged.has_value()};
  if (const GpuPackage* package = installed.gpu_package(distribution.name)) {
    one.cuda = package->cuda;
    one.links_torch = package->links_torch;
    const auto cuda = installed.torch_cuda();
    if (cuda && !knowledge::package_file(package->framework).per_cuda.empty()) {
      one.torch_cuda = {*cuda};
    }
  }
  one.links_torch |= knowledge::package_file("torch").companion_for(one.name) != nullptr;
  // Its own files did not say, so it is taken to suit the torch beside it.
  if (one.links_torch && !one.cuda && !one.version.ends_with("+cpu")) {
    one.cuda = installed.torch_cuda();
  }
  for (const Build& row : knowledge::builds_for(distribution.name)) {
    if (row.version != public_version(one.version) || !one.needs.empty()) continue;
    for (const std::string& need : row.needs) one.needs.emplace_back(need);
  }
  one.names_its_torch = std::ranges::any_of(
      one.needs, [](const Requirement& need) { return need.name == "torch" && need.is_exact(); });
  return one;
}

std::vector<Candidate> new_candidates(const std::string& package, PackageWish::Kind kind,
                                      const PythonPackages& installed,
                                      const CandidateTerms& terms) {
  const Distribution* listed = installed.named(package);
  const Distribution old = listed != nullptr ? *listed : Distribution{package};
  const GpuPackage* build_in_use = installed.gpu_package(package);
  std::vector<Build> builds = knowledge::builds_for(package);
  add_installed_release(old, build_in_use != nullptr ? build_in_use->cuda : std::nullopt, builds);
  const bool has_tags =
      std::ranges::any_of(builds, [](const Build& build) { return !build.torch_index.empty(); });
  std::vector<Candidate> candidates;
  for (const Build& build : builds) {
    const bool is_in_use = is_installed_build(build, build_in_use);
    if (is_in_use && kind == PackageWish::Kind::other_build) continue;
    if (!knowledge::obstacles(build, terms.target).empty()) continue;
    // An installer takes PyPI's build of the installed version as there already.
    const bool is_hidden = has_tags && !is_in_use && build.version == public_version(old.version);
    if (has(build.pypi, terms.target.system) && !is_hidden) {
      candidates.push_back(candidate_of(build, false, old.version));
    }
    if (has(build.torch_index, terms.target.system)) {
      candidates.push_back(candidate_of(build, true, old.version));
    }
  }
  // A log does not show what is installed, and a tagged build replaces any other.
  Preference preference{
      .cuda_major = terms.cuda_major,
      .driver = terms.target.driver,
      .prefers_torch_index = old.tagged || (listed != nullptr && old.installer.empty())};
  preference.follows_torch = package != "torch" && installed.torch_cuda().has_value();
  if (kind != PackageWish::Kind::newest_build) preference.old_version = public_version(old.version);
  if (kind == PackageWish::Kind::one_build && build_in_use != nullptr && build_in_use->cuda) {
    preference.cuda_major = installed.torch_cuda().value_or(*build_in_use->cuda).major;
  }
  // Of two rows for one release, the later asks for less.
  std::ranges::reverse(candidates);
  std::stable_sort(candidates.begin(), candidates.end(), preference);
  return candidates;
}

}  // namespace doctor::checks
