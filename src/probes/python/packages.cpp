#include "probes/python/packages.hpp"

#include "knowledge/frameworks.hpp"
#include "os/system.hpp"
#include "probes/linker.hpp"
#include "probes/probes.hpp"
#include "probes/toolkit/layout.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// Builds for other makers' GPUs are none of the doctor's business.
bool is_for_other_maker(const Distribution& distribution) {
  return contains_any(distribution.name + distribution.version, {"rocm", "xpu"});
}

bool is_nvidia_wheel(const InstalledPackage& package) {
  const std::string& name = package.distribution.name;
  return name == "cuda-toolkit" || (name.starts_with("nvidia-") && !package.has_modules());
}

// Empty where the package is not installed.
PackageParts parts_named_by(const knowledge::PackageFile& file, const Site& site) {
  PackageParts parts;
  const auto add_all = [&](const Strings& patterns) {
    for (const std::string& pattern : patterns) {
      for (const InstalledPackage& each : site.packages) {
        if (!knowledge::fits_pattern(each.distribution.name, pattern)) continue;
        if (!is_for_other_maker(each.distribution)) add_once(parts, &each);
      }
    }
  };
  add_all(file.distributions);
  if (!parts.empty()) add_all(file.parts);
  return parts;
}

bool shows_use_of_cuda(const Site& site, const InstalledPackage& package) {
  if (is_nvidia_wheel(package) || is_for_other_maker(package.distribution)) return false;
  const auto is_nvidias = [](const std::string& text) {
    return !knowledge::libraries_required(text).empty();
  };
  // It opens the libraries by name, and the user has installed them with one of its extras.
  const auto is_taken_up = [&](const auto& extra) {
    return std::ranges::any_of(extra.second, is_nvidias) &&
           std::ranges::all_of(extra.second, [&](const std::string& text) {
             return site.named(Requirement(text).name) != nullptr;
           });
  };
  if (package.has_modules() && std::ranges::any_of(package.requirements.by_extra, is_taken_up)) {
    return true;
  }
  const bool has_binaries = !package.binaries.empty() || !package.damaged.empty();
  return package.uses_cuda() || (has_binaries && name_says_gpu(package.distribution)) ||
         std::ranges::any_of(package.requirements.always, is_nvidias);
}

// A distribution of libraries alone is judged through the GPU package that loads them.
bool only_serves(const InstalledPackage& package, const PackageParts& required) {
  if (package.has_modules() || !package.uses_cuda()) return false;
  const auto is_nvidias = [](const PackageBinary& binary) {
    return knowledge::is_cuda_library(path::name(binary.path));
  };
  return has(required, &package) || std::ranges::all_of(package.binaries, is_nvidias);
}

void read_other_packages(const PythonEnvironment& environment, const PackageParts& taken,
                         PythonPackages& packages) {
  PackageParts found;
  for (const InstalledPackage& each : environment.site.packages) {
    if (!has(taken, &each) && shows_use_of_cuda(environment.site, each)) found.push_back(&each);
  }
  PackageParts users = found;
  append(users, taken);
  const PackageParts required = environment.site.required_by(users);
  for (const InstalledPackage* each : found) {
    if (only_serves(*each, required)) continue;
    GpuPackage package = read_package(environment, knowledge::package_file(""), {each});
    // Its use of CUDA is an option that this machine has not taken.
    if (package.need == PartNeed::optional && count_missing(package.linkage) > 0) continue;
    packages.gpu_packages.push_back(std::move(package));
  }
}

// Compiled modules that call into a package are tied to one release of it.
void find_broken_extensions(const PythonEnvironment& environment,
                            const knowledge::Extensions& extensions, GpuPackage& host) {
  const os::Files& files = environment.context.files;
  Strings libraries;
  for (const std::string& pattern : extensions.libraries) {
    append(libraries, files.matching(host.distribution.folder, pattern));
  }
  // Any symbol could be in a library that is not there.
  if (libraries.size() < extensions.libraries.size()) return;
  const auto is_wanted = [&](std::string_view symbol) {
    return std::ranges::any_of(extensions.symbols,
                               [&](const std::string& start) { return symbol.starts_with(start); });
  };
  for (const GpuPackage& user : environment.packages.gpu_packages) {
    if (!user.links_torch || user.linkage.files.empty()) continue;
    const std::string& main = user.linkage.files.front();
    Strings providers = libraries;
    append(providers, user.linkage.files);
    const Strings missing = unresolved_symbols(files, main, providers, is_wanted);
    if (missing.empty()) continue;
    std::erase_if(host.broken_extensions, [&](const BrokenExtension& other) {
      return other.path == main || path::parent(other.path) == path::parent(main);
    });
    host.broken_extensions.push_back({main, false, missing, user.distribution.name});
  }
}

/// Chooses what a report holds of the environment's distributions.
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

void read_exact_versions(const os::Files& files, knowledge::PackageFiles known, Site& site) {
  for (const knowledge::PackageFile& file : known) {
    if (file.version_file.empty()) continue;
    for (InstalledPackage& each : site.packages) {
      Distribution& distribution = each.distribution;
      if (!file.names(distribution.name)) continue;
      const std::string text = files.text(
          formatted("{}/{}/{}", distribution.folder, distribution.name, file.version_file));
      const std::string own = value_of_key(text, "__version__", '=');
      if (own.starts_with(public_version(distribution.version))) distribution.version = own;
    }
  }
}

Strings toolkit_library_folders(const Context& context, const Observed<Toolkits>& toolkits) {
  Strings folders;
  if (toolkits) {
    for (const Toolkit& toolkit : toolkits->all) {
      append(folders, library_folders_of(context.files, toolkit.root));
    }
  }
  if (os::on_windows) {
    append(folders, usual_dll_folders(context));
  } else {
    append(folders, library_folders_of(context.files, "/usr/local/cuda"));
  }
  return folders;
}

}  // namespace

PythonPackages find_packages(const Context& context, const Platform& platform,
                             const Interpreter& python, const Observed<Toolkits>& toolkits,
                             knowledge::PackageFiles known) {
  const Loader loader(context, platform);
  Site site = read_site(context, loader, python);
  read_exact_versions(context.files, known, site);
  PythonPackages packages{.unread = site.unread};
  PythonEnvironment environment{context, loader,   python,
                                site,    packages, context.files.real_path(python.prefix)};
  environment.toolkit_libraries = toolkit_library_folders(context, toolkits);
  for (const std::string& folder : python.module_folders) {
    append(environment.wheel_libraries, context.files.matching(folder, "nvidia/*/lib"));
    append(environment.wheel_libraries, context.files.matching(folder, "cusparselt/lib"));
  }
  PackageParts taken;
  for (const knowledge::PackageFile& file : known) {
    const PackageParts parts = parts_named_by(file, site);
    if (!parts.empty()) packages.gpu_packages.push_back(read_package(environment, file, parts));
    append(taken, parts);
  }
  read_other_packages(environment, taken, packages);
  packages.distributions = DistributionList(site, packages, known).run();
  for (GpuPackage& package : packages.gpu_packages) {
    const auto& extensions = knowledge::package_file(package.framework, known).extensions;
    if (extensions && package.gpu_build) find_broken_extensions(environment, *extensions, package);
  }
  return packages;
}

Observed<PythonPackages> python_packages(const Context& context, const Platform& platform,
                                         const Interpreter& python,
                                         const Observed<Toolkits>& toolkits) {
  if (python.query.timed_out) {
    return Missing{Reason::timed_out, python.path + " did not answer before the deadline"};
  }
  if (!python.query.succeeded) return Missing{Reason::blocked, "needs a Python that runs"};
  return find_packages(context, platform, python, toolkits, knowledge::package_files());
}

}  // namespace doctor::probes
