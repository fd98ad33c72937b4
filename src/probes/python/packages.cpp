#include "probes/python/packages.hpp"

#include "os/system.hpp"
#include "probes/probes.hpp"
#include "probes/toolkit/layout.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"

namespace doctor::probes {
namespace {

bool is_build_of(const knowledge::PackageFile& file, const Distribution& distribution) {
  // Builds for other makers' GPUs are none of the doctor's business.
  if (contains_any(distribution.name + distribution.version, {"rocm", "xpu"})) return false;
  return knowledge::fits_any(distribution.name, file.distributions);
}

void add_distribution(const os::Files& files, const std::string& folder, std::string_view record,
                      knowledge::PackageFiles known, PythonPackages& packages) {
  const std::string_view stem = record.substr(0, record.rfind('.'));
  Distribution distribution{.name = replace_all(lowercase(before(stem, "-")), "_", "-"),
                            .version = std::string(before(after(stem, "-"), "-")),
                            .folder = folder};
  // An earlier folder's copy is the one that Python imports.
  if (packages.named(distribution.name) != nullptr) return;
  const auto* owner = first_where(known, [&](const knowledge::PackageFile& file) {
    return is_build_of(file, distribution) || file.companion_for(distribution.name) != nullptr;
  });
  const bool serves_all = knowledge::fits_any(distribution.name, {"nvidia-*", "numpy", "pip"});
  if (owner == nullptr && !serves_all) return;

  distribution.installer = trim(files.text(formatted("{}/{}/INSTALLER", folder, record), 64));
  if (owner != nullptr && !owner->version_file.empty()) {
    const std::string file = formatted("{}/{}/{}", folder, distribution.name, owner->version_file);
    const std::string own = value_of_key(files.text(file), "__version__", '=');
    if (own.starts_with(before(distribution.version, "+"))) distribution.version = own;
  }
  packages.distributions.push_back(std::move(distribution));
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
  PythonPackages packages;
  const Loader loader(context, platform);
  PythonEnvironment environment{context, loader, python, packages};
  environment.toolkit_libraries = toolkit_library_folders(context, toolkits);
  for (const std::string& folder : python.module_folders) {
    const auto entries = context.files.list(folder);
    if (entries.is_unknown()) packages.unread.push_back(folder);
    if (!entries) continue;
    for (const os::FolderEntry& entry : *entries) {
      if (!entry.name.ends_with(".dist-info") && !entry.name.ends_with(".egg-info")) continue;
      add_distribution(context.files, folder, entry.name, known, packages);
    }
    append(environment.wheel_libraries, context.files.matching(folder, "nvidia/*/lib"));
    append(environment.wheel_libraries, context.files.matching(folder, "cusparselt/lib"));
  }
  for (const knowledge::PackageFile& file : known) {
    const Distribution* build = first_where(
        packages.distributions, [&](const Distribution& each) { return is_build_of(file, each); });
    if (build != nullptr) packages.gpu_packages.push_back(read_package(environment, file, *build));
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
