#include "probes/python/packages.hpp"

#include "knowledge/frameworks.hpp"
#include "os/system.hpp"
#include "probes/linker.hpp"
#include "probes/parallel.hpp"
#include "probes/probes.hpp"
#include "probes/python/distribution_list.hpp"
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

bool holds_only_nvidias_libraries(const InstalledPackage& package) {
  const auto is_nvidias = [](const PackageBinary& binary) {
    return !binary.is_module && knowledge::is_cuda_library(path::name(binary.path));
  };
  return !package.binaries.empty() && std::ranges::all_of(package.binaries, is_nvidias);
}

bool shows_use_of_cuda(const Site& site, const InstalledPackage& package) {
  if (is_nvidia_wheel(package) || holds_only_nvidias_libraries(package) ||
      is_for_other_maker(package.distribution)) {
    return false;
  }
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
  return package.uses_cuda() || package.damaged_uses_cuda ||
         std::ranges::any_of(package.binaries, &PackageBinary::names_cuda) ||
         (has_binaries && is_named_for_gpu(package.distribution)) ||
         std::ranges::any_of(package.requirements.always, is_nvidias);
}

struct PackageToRead {
  const knowledge::PackageFile* file = nullptr;
  PackageParts parts;
  bool serves_others = false;  ///< It holds libraries alone, and another GPU package requires it.
};

// Those with a data file come first, in their order.
std::vector<PackageToRead> packages_to_read(const Site& site, knowledge::PackageFiles known) {
  std::vector<PackageToRead> list;
  PackageParts users;
  for (const knowledge::PackageFile& file : known) {
    const PackageParts parts = parts_named_by(file, site);
    if (!parts.empty()) list.push_back({&file, parts});
    append(users, parts);
  }
  PackageParts others;
  for (const InstalledPackage& each : site.packages) {
    if (!has(users, &each) && shows_use_of_cuda(site, each)) others.push_back(&each);
  }
  append(users, others);
  for (const InstalledPackage* each : others) {
    PackageParts rest = users;
    std::erase(rest, each);
    const bool serves_others = !each->has_modules() && has(site.required_by(rest), each);
    list.push_back({&knowledge::package_file(""), {each}, serves_others});
  }
  return list;
}

void read_packages(const PythonEnvironment& environment, std::vector<PackageToRead> list,
                   std::vector<GpuPackage>& packages) {
  const auto read = [&](const PackageToRead& each) {
    GpuPackage package = read_package(environment, *each.file, each.parts);
    if (each.serves_others) package.need = PartNeed::optional;
    return package;
  };
  // The others are read beside torch's libraries.
  if (!list.empty() && list.front().file->id == "torch") {
    packages.push_back(read(list.front()));
    list.erase(list.begin());
  }
  constexpr std::size_t readers = 3;
  append(packages, in_parallel(list, read, readers));
  Strings loaded_by_others;
  for (const GpuPackage& each : packages) {
    const Strings& files = each.linkage.files;
    for (std::size_t i = 1; i < files.size(); ++i) loaded_by_others.push_back(path::name(files[i]));
  }
  // Its use of CUDA is an option that this machine has not taken, or was judged with its user.
  std::erase_if(packages, [&](const GpuPackage& each) {
    if (each.need != PartNeed::optional) return false;
    return count_missing(each.linkage) > 0 || each.linkage.files.empty() ||
           has(loaded_by_others, path::name(each.linkage.files.front()));
  });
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

std::shared_ptr<const Site> site_of(const Context& context, const Loader& loader,
                                    const Interpreter& python, knowledge::PackageFiles known) {
  if (const auto* earlier = context.earlier.find<PythonPackages>()) {
    auto site = std::static_pointer_cast<const Site>(earlier->site);
    if (site && site->module_folders == python.module_folders) return site;
  }
  Site site = read_site(context, loader, python);
  read_exact_versions(context.files, known, site);
  return std::make_shared<const Site>(std::move(site));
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
  const std::shared_ptr<const Site> shared = site_of(context, loader, python, known);
  const Site& site = *shared;
  PythonPackages packages{.unread = site.unread, .site = shared};
  PythonEnvironment environment{context, loader,   python,
                                site,    packages, context.files.real_path(python.prefix)};
  environment.toolkit_libraries = toolkit_library_folders(context, toolkits);
  for (const std::string& folder : python.module_folders) {
    append(environment.wheel_libraries, context.files.matching(folder, "nvidia/*/lib"));
    append(environment.wheel_libraries, context.files.matching(folder, "cusparselt/lib"));
  }
  read_packages(environment, packages_to_read(site, known), packages.gpu_packages);
  packages.distributions = distributions_to_record(site, packages, known);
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
