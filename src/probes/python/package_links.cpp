#include "probes/python/package_links.hpp"

#include "formats/bytes.hpp"
#include "knowledge/frameworks.hpp"
#include "os/system.hpp"
#include "probes/python/opened_names.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

// Those that torch's own libraries come from.
Strings folders_of_torch(const PythonEnvironment& environment) {
  Strings folders;
  const GpuPackage* torch = environment.packages.gpu_package("torch");
  if (torch == nullptr) return folders;
  for (const std::string& file : torch->linkage.files) {
    if (knowledge::is_cuda_library(path::name(file))) add_once(folders, path::parent(file));
  }
  return folders;
}

// A package of libraries alone is loaded by one that requires it, after that one's other libraries.
PackageParts with_users(const Site& site, PackageParts parts) {
  const InstalledPackage& main = *parts.front();
  if (main.has_modules()) return parts;
  for (const InstalledPackage& other : site.packages) {
    if (other.may_require(main.distribution.name)) add_once(parts, &other);
  }
  return parts;
}

bool is_at_fault(const LinkedLibrary& library) {
  return !is_usable(library) || !library.missing_symbols.empty() ||
         !library.missing_versions.empty();
}

std::size_t faults_in(const Linkage& linkage) {
  return count_missing(linkage) + (linkage.undefined_symbols.empty() ? 0 : 1);
}

/// Tries the members of an entry's family, as the package would, until one loads.
class FamilyTrial {
 public:
  FamilyTrial(const PythonEnvironment& environment, const std::vector<CudaEntry>& entries,
              const LinkPlan& plan, const GpuPackage& package)
      : environment_(environment), entries_(entries), plan_(plan), package_(package) {}

  struct Result {
    const CudaEntry* entry = nullptr;
    Linkage linkage;
  };

  Result best_of(const CudaEntry& first) const {
    Result best;
    for (const CudaEntry& entry : entries_) {
      if (entry.family != first.family || is_for_other_python(entry, first)) continue;
      LinkPlan plan = plan_;
      plan.roots = {entry.binary->path};
      plan.binds_all_symbols &= entry.binary->is_module;
      Linkage linkage = follow_libraries(environment_, package_, plan);
      if (best.entry == nullptr || faults_in(linkage) < faults_in(best.linkage)) {
        best = {&entry, std::move(linkage)};
      }
      if (faults_in(best.linkage) == 0) break;
    }
    return best;
  }

 private:
  // Of builds for several Pythons that lie side by side, Python takes its own.
  bool is_for_other_python(const CudaEntry& entry, const CudaEntry& first) const {
    const auto is_own = [&](const CudaEntry& each) {
      return each.family == first.family &&
             each.binary->path.ends_with(environment_.python.extension_suffix);
    };
    return !is_own(entry) && std::ranges::any_of(entries_, is_own);
  }

  const PythonEnvironment& environment_;
  const std::vector<CudaEntry>& entries_;
  const LinkPlan& plan_;
  const GpuPackage& package_;
};

// Empty where the file holds only the placeholder of nvcc's link step, or can't be read.
GpuCode code_in(const os::Files& files, const std::string& path) {
  try {
    const auto mapped = files.map(path);
    if (!mapped) return {};
    const formats::Binary binary = read_mapped_binary(*mapped);
    if (binary.code_is_placeholder || !binary.self_loaded_code.empty()) {
      return binary.self_loaded_code;
    }
    return binary.code;
  } catch (const FormatError&) {
    return {};
  }
}

}  // namespace

LinkPlan plan_for_parts(const PythonEnvironment& environment, const PackageParts& parts,
                        bool imports_torch, bool may_preload) {
  const Site& site = environment.site;
  LinkPlan plan{.executable = environment.python.executable};
  const InstalledPackage* torch = site.named("torch");
  if (torch != nullptr && torch != parts.front() && imports_torch) {
    plan.foreign_folders = {path::join(torch->distribution.folder, "torch/lib")};
    plan.provided_folders = folders_of_torch(environment);
  }
  Preloads preloads = Preloads::nothing;
  if (may_preload) preloads = preloads_of(environment.context.files, site, parts);
  if (preloads != Preloads::nothing || os::on_windows) {
    const PackageParts loaders = with_users(site, parts);
    Strings folders = library_folders_in(loaders);
    append(folders, library_folders_in(site.required_by(loaders)));
    for (const std::string& folder : folders) {
      const bool is_known =
          preloads == Preloads::nvidias_wheels || !has(environment.wheel_libraries, folder);
      if (is_known) plan.provided_folders.push_back(folder);
    }
  }
  if (preloads == Preloads::nvidias_wheels) plan.fallback_folders = environment.wheel_libraries;
  // Code that loads libraries may also make their symbols known to all.
  plan.binds_all_symbols = preloads == Preloads::nothing && !imports_torch;
  plan.other_folders = environment.wheel_libraries;
  append(plan.other_folders, library_folders_in(parts));
  append(plan.other_folders, library_folders_in(site.required_by(parts)));
  append(plan.other_folders, environment.toolkit_libraries);
  return plan;
}

Linkage follow_libraries(const PythonEnvironment& environment, const GpuPackage& package,
                         LinkPlan plan) {
  const Context& context = environment.context;
  if (!os::on_windows) return resolve_linkage(context.files, environment.loader, plan);
  plan.fallback_folders = folders_added_by(context, package.distribution.folder, package.id());
  append(plan.fallback_folders, plan.provided_folders);
  plan.other_folders = environment.toolkit_libraries;
  return resolve_imports(context, plan, environment.python.version);
}

std::string follow_main_part(const PythonEnvironment& environment,
                             const std::vector<CudaEntry>& entries, const LinkPlan& plan,
                             GpuPackage& package) {
  if (entries.empty()) return {};
  const FamilyTrial trial(environment, entries, plan, package);
  FamilyTrial::Result main = trial.best_of(entries.front());
  // A library that is no module may be a plug-in, which the package can do without.
  const auto* module = first_where(entries, [](const CudaEntry& e) { return e.binary->is_module; });
  if (faults_in(main.linkage) > 0 && !main.entry->binary->is_module && module != nullptr) {
    main = trial.best_of(*module);
  }
  for (const CudaEntry& entry : entries) {
    if (faults_in(main.linkage) > 0) break;
    if (!entry.is_imported || entry.family == main.entry->family) continue;
    FamilyTrial::Result other = trial.best_of(entry);
    if (faults_in(other.linkage) > 0) main = std::move(other);
  }
  package.linkage = std::move(main.linkage);
  package.need = main.entry->need;
  if (main.entry->is_imported) package.need = PartNeed::certain;
  return main.entry->binary->path;
}

void read_loaded_code(const PythonEnvironment& environment, const PackageParts& parts,
                      const Strings& optional_files, GpuPackage& package) {
  const os::Files& files = environment.context.files;
  std::vector<PackageBinary> holders;
  const auto consider = [&](const PackageBinary& binary) {
    const std::string name = path::name(binary.path);
    const bool is_anothers =
        !binary.is_module && (knowledge::is_cuda_library(name) || contains(name, "torch_cuda"));
    const auto is_same = [&](const PackageBinary& other) {
      return path::name(other.path) == name && other.size == binary.size;
    };
    if (!binary.has_code || is_anothers || has(optional_files, binary.path)) return;
    if (std::ranges::none_of(holders, is_same)) holders.push_back(binary);
  };
  for (const std::string& file : package.linkage.files) {
    if (const auto binary = read_package_binary(files, file)) consider(*binary);
  }
  const auto by_size = [](const PackageBinary& a, const PackageBinary& b) {
    return a.size > b.size;
  };
  std::stable_sort(holders.begin(), holders.end(), by_size);
  holders.resize(std::min<std::size_t>(holders.size(), 1));
  // A package may have one binary for each kind of GPU, so its other large ones count too.
  for (const InstalledPackage* part : parts) std::ranges::for_each(part->binaries, consider);
  std::stable_sort(holders.begin(), holders.end(), by_size);
  constexpr std::size_t most_read = 6;
  constexpr std::uint64_t smallest_share = 20;
  holders.resize(std::min(holders.size(), most_read));
  for (const PackageBinary& binary : holders) {
    if (binary.size < holders.front().size / smallest_share) break;
    GpuCode code = code_in(files, binary.path);
    if (code.empty()) continue;
    if (package.code.empty()) {
      package.code_file = binary.path;
      package.code = std::move(code);
    } else {
      package.other_code.push_back(std::move(code));
    }
  }
}

Strings unfound_names_in(const PythonEnvironment& environment, const std::string& file) {
  const os::Files& files = environment.context.files;
  Strings names = cuda_names_in(files, file);
  Strings found;
  for (const std::string& name : names) {
    const auto is_it = [&](const PackageBinary& each) { return path::name(each.path) == name; };
    const auto holds_it = [&](const InstalledPackage& each) {
      return std::ranges::any_of(each.binaries, is_it);
    };
    const LibrarySearch search = environment.loader.search(name, own_search_path(files, file));
    if (search.picked() != nullptr || std::ranges::any_of(environment.site.packages, holds_it)) {
      found.emplace_back(before(name, "."));
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    return knowledge::is_driver_library(name) || has(found, before(name, "."));
  });
  return names;
}

void sum_up_linkage(const PythonEnvironment& environment, const PackageParts& parts,
                    GpuPackage& package) {
  std::vector<LinkedLibrary>& libraries = package.linkage.libraries;
  package.libraries_followed = !package.linkage.files.empty();
  for (const LinkedLibrary& library : libraries) {
    if (is_usable(library) || knowledge::is_driver_library(library.name)) continue;
    for (const InstalledPackage& holder : environment.site.packages) {
      const auto is_it = [&](const std::string& file) { return path::name(file) == library.name; };
      if (std::ranges::none_of(holder.lost, is_it) && std::ranges::none_of(holder.damaged, is_it)) {
        continue;
      }
      package.lost_library[library.name] = holder.distribution.name;
    }
  }
  constexpr std::size_t longest_extra = 25;
  for (const auto& [extra, more] : parts.front()->requirements.by_extra) {
    if (count_missing(package.linkage) == 0 || more.size() > longest_extra) continue;
    if (contains_any(join(more, " "), {"nvidia-", "cuda-toolkit"})) package.extras[extra] = more;
  }
  // A report would otherwise list the same sound libraries for package after package.
  const auto tells_nothing = [](const LinkedLibrary& library) {
    return !is_at_fault(library) && !library.picked->comes_from_variable() &&
           !contains(library.name, "boost_python");
  };
  for (LinkedLibrary& library : libraries) {
    if (tells_nothing(library)) library.others.clear();
  }
  std::erase_if(libraries, [&](const LinkedLibrary& library) {
    return tells_nothing(library) &&
           path::is_inside(library.picked->real_path, environment.real_prefix);
  });
}

}  // namespace doctor::probes
