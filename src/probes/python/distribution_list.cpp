#include "probes/python/distribution_list.hpp"

namespace doctor::probes {
namespace {

class DistributionList {
 public:
  DistributionList(const Site& site, const PythonPackages& packages, knowledge::PackageFiles known)
      : site_(site), packages_(packages), known_(known) {}

  std::vector<Distribution> run() const {
    std::vector<Distribution> list;
    for (const InstalledPackage& each : site_.packages) {
      Distribution distribution = each.distribution;
      const Strings requirements = gpu_requirements(each);
      if (!requirements.empty()) distribution.requirements = requirements;
      const bool serves_all = is_one_of(distribution.name, {"numpy", "pip"});
      if (serves_all || !requirements.empty() || bears_on_gpu(distribution.name)) {
        list.push_back(distribution);
      }
    }
    return list;
  }

 private:
  bool bears_on_gpu(const std::string& name) const {
    const auto names_it = [&](const knowledge::PackageFile& file) { return file.names(name); };
    return starts_with_any(name, {"nvidia-", "cuda-"}) || cuda_major_in_name(name) ||
           packages_.gpu_package(name) != nullptr || std::ranges::any_of(known_, names_it);
  }

  Strings gpu_requirements(const InstalledPackage& package) const {
    Strings kept;
    for (const std::string& text : package.requirements.always) {
      const Requirement requirement(text);
      if (!bears_on_gpu(requirement.name)) continue;
      add_once(kept, text);
      // cuda-toolkit[cublas] stands for NVIDIA's wheel of that library.
      const InstalledPackage* other = site_.named(requirement.name);
      if (other == nullptr || !requirement.allows(other->distribution.version)) continue;
      for (const auto& [extra, more] : other->requirements.by_extra) {
        for (const std::string& each : has(requirement.extras, extra) ? more : Strings{}) {
          if (bears_on_gpu(Requirement(each).name)) add_once(kept, each);
        }
      }
    }
    return kept;
  }

  const Site& site_;
  const PythonPackages& packages_;
  knowledge::PackageFiles known_;
};

}  // namespace

std::vector<Distribution> distributions_to_record(const Site& site, const PythonPackages& packages,
                                                  knowledge::PackageFiles known) {
  return DistributionList(site, packages, known).run();
}

}  // namespace doctor::probes
