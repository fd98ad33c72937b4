#include <algorithm>
#include <optional>

#include "formats/elf.hpp"
#include "os/system.hpp"
#include "probes/linker.hpp"
#include "probes/python/packages.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

class PackageReader {
 public:
  PackageReader(const PythonEnvironment& environment, const knowledge::PackageFile& file,
                const Distribution& distribution)
      : site_(environment),
        files_(environment.context.files),
        variables_(environment.context.environment),
        file_(file),
        package_{.framework = file.id, .distribution = distribution} {}

  GpuPackage run() {
    read_values();
    read_build();
    find_extension();
    find_required_parts();
    if (package_.gpu_build) read_code();
    if (package_.gpu_build && file_.extensions) read_extensions(*file_.extensions);
    if (file_.kernel_cache) read_kernel_cache(*file_.kernel_cache);
    if (!package_.extension_kind.differs_from(site_.python.kind)) package_.linkage = linkage();
    for (const LinkedLibrary& library : package_.linkage.libraries) {
      // These libraries' sonames follow CUDA's major version.
      if (!package_.cuda && starts_with_any(library.name, {"libcudart.so.", "libcublas.so."})) {
        package_.cuda = Version::parse(after(library.name, ".so."));
      }
    }
    return package_;
  }

 private:
  /// Notes the path where the fact is unknown, so that it is never taken as absent.
  template <class T>
  Observed<T> noted(const std::string& path, Observed<T> fact) {
    if (fact.is_unknown()) add_once(package_.unread, path);
    return fact;
  }

  Strings matching(const std::string& folder, const std::string& pattern) {
    Strings found = files_.matching(folder, pattern);
    if (!found.empty()) return found;
    if (contains(pattern, "*")) {
      const std::string listed = path::parent(path::join(folder, before(pattern, "*")) + "*");
      noted(listed, files_.list(listed));
    } else {
      noted(path::join(folder, pattern), files_.info(path::join(folder, pattern)));
    }
    return {};
  }

  // A pattern starts in the distribution's folder, or at a value that is a path.
  Strings own_files(const Strings& patterns) {
    Strings found;
    for (std::string pattern : patterns) {
      std::optional<std::string> start = package_.distribution.folder;
      if (pattern.starts_with('{')) {
        start = knowledge::with_values(before(pattern, "/"), values_);
        pattern = std::string(after(pattern, "/"));
      }
      if (os::on_windows) pattern = replace_all(pattern, "*.so", "*.pyd");
      const auto rest = knowledge::with_values(pattern, values_);
      if (start && rest) append(found, matching(*start, *rest));
    }
    return found;
  }

  bool is_readable(const std::string& file) {
    return static_cast<bool>(noted(file, files_.read(file, 1)));
  }

  std::optional<std::string> read_value(const knowledge::ValueSource& source) {
    if (!source.file.empty()) {
      const Strings found = own_files({source.file});
      if (found.empty()) return std::nullopt;
      if (source.capture.empty()) return found.front();
      const auto mapped = noted(found.front(), files_.map(found.front()));
      if (!mapped) return std::nullopt;
      return knowledge::captured(std::string(mapped->bytes), source.capture);
    }
    const Distribution* distribution = &package_.distribution;
    if (!source.distribution.empty()) {
      distribution = first_where(site_.packages.distributions, [&](const Distribution& each) {
        return knowledge::fits_pattern(each.name, source.distribution);
      });
    }
    if (distribution == nullptr) return std::nullopt;
    return knowledge::captured(distribution->name + " " + distribution->version, source.capture);
  }

  void read_values() {
    const Version python = site_.python.version;
    values_ = {{"version", package_.distribution.version},
               {"installer", package_.distribution.installer},
               {"python_tag", formatted("{}{}", python.major, python.minor)},
               {"prefix", site_.python.prefix},
               {"home", variables_.value("HOME")},
               {"cache_home", variables_.value("XDG_CACHE_HOME")}};
    if (values_["cache_home"].empty()) values_["cache_home"] = values_["home"] + "/.cache";
    for (const auto& [name, source] : file_.values) {
      if (const auto value = read_value(source)) values_[name] = *value;
    }
  }

  void read_build() {
    const auto was_found = [&](const std::string& name) { return values_.contains(name); };
    // It is a CPU build only where all that could show CUDA was read.
    package_.gpu_build = file_.gpu_build_has.empty() || !package_.unread.empty() ||
                         std::ranges::any_of(file_.gpu_build_has, was_found);
    if (package_.gpu_build && was_found("cuda")) package_.cuda = Version::parse(values_["cuda"]);
    if (package_.cuda) knowledge::set_cuda(values_, *package_.cuda);
  }

  void find_extension() {
    if (file_.extension.empty()) return;
    const Strings found = own_files({file_.extension});
    if (found.empty()) return;
    // Of several builds that lie side by side, Python takes its own.
    const auto* own = first_where(found, [&](const std::string& file) {
      return file.ends_with(site_.python.extension_suffix);
    });
    package_.extension = own != nullptr ? *own : found.front();
    values_["extension"] = package_.extension;
    if (is_readable(package_.extension)) {
      package_.extension_kind = kind_of_file(files_, package_.extension);
    }
  }

  bool has_module(const std::string& name) {
    return std::ranges::any_of(site_.python.module_folders, [&](const std::string& folder) {
      return files_.is_folder(path::join(folder, name)) ||
             files_.exists(path::join(folder, name + ".py")) ||
             !files_.matching(folder, "__editable__." + name + "*").empty();
    });
  }

  void find_required_parts() {
    Strings modules = file_.required_modules;
    append(modules, file_.optional_modules);
    for (const std::string& name : modules) {
      if (has_module(name)) continue;
      if (site_.packages.unread.empty()) package_.missing_modules.push_back(name);
      for (const std::string& folder : site_.packages.unread) add_once(package_.unread, folder);
    }
    for (const std::string& part : file_.required_files) {
      if (!own_files({part}).empty()) continue;
      const std::string file = path::join(package_.distribution.folder, before(part, "*"));
      const auto hides_it = [&](const std::string& unread) { return file.starts_with(unread); };
      if (std::ranges::none_of(package_.unread, hides_it)) package_.missing_files.push_back(file);
    }
  }

  void read_code() {
    const Strings found = own_files(file_.code_files);
    if (found.empty()) return;
    const auto mapped = noted(found.front(), files_.map(found.front()));
    if (!mapped) return;
    try {
      package_.code = read_mapped_binary(*mapped).code;
      package_.code_file = found.front();
    } catch (const FormatError&) {
      package_.missing_files.push_back(found.front());
    }
  }

  void read_extensions(const knowledge::Extensions& extensions) {
    Strings libraries = own_files(extensions.libraries);
    std::erase_if(libraries, [&](const std::string& file) { return !is_readable(file); });
    // Any symbol could be in a library that was not read.
    if (libraries.size() < extensions.libraries.size()) return;
    const auto is_wanted = [&](std::string_view symbol) {
      return std::ranges::any_of(
          extensions.symbols, [&](const std::string& start) { return symbol.starts_with(start); });
    };
    const auto examine = [&](const Strings& patterns, bool cached) {
      for (const std::string& file : own_files(patterns)) {
        if (!is_readable(file)) continue;
        const Strings missing = unresolved_symbols(files_, file, libraries, is_wanted);
        if (!missing.empty()) package_.broken_extensions.push_back({file, cached, missing});
      }
    };
    for (const auto& module : extensions.modules) examine({module.file}, false);
    // A home folder that is closed to this user says nothing about the package.
    std::swap(package_.unread, package_.unread_caches);
    examine(extensions.cached, true);
    std::swap(package_.unread, package_.unread_caches);
  }

  void read_kernel_cache(const knowledge::KernelCache& cache) {
    if (variables_.is_set(cache.off_variable)) return;
    std::string folder = knowledge::with_values(cache.folder, values_).value_or("");
    if (variables_.is_set(cache.folder_variable)) folder = variables_.value(cache.folder_variable);
    package_.cache_folder = folder;
    const auto info = files_.info(folder);
    if (info.is_unknown()) package_.unread_caches.push_back(folder);
    if (!info) return;
    package_.cache_writable =
        files_.permission(folder, os::Access::read_write) == os::Permission::granted;

    constexpr int most_examined = 2000;
    int count = 0;
    for (const std::string& file : files_.matching(folder, cache.cubins)) {
      Observed<std::string> header;
      if (++count <= most_examined) header = files_.read(file, 64);
      if (!header) {
        ++package_.unexamined_cache_files;
      } else if (formats::elf_kind(*header).bits != 64) {
        package_.damaged_cache_files.push_back(file);
      }
    }
  }

  LinkPlan link_plan() {
    LinkPlan plan{.executable = site_.python.executable};
    if (file_.libraries_from == knowledge::LibrariesFrom::system) {
      plan.other_folders = site_.wheel_libraries;
    } else {
      plan.fallback_folders = site_.wheel_libraries;
    }
    append(plan.other_folders, site_.toolkit_libraries);
    append(plan.other_folders, knowledge::each_with_values(file_.library_hints, values_));
    for (const knowledge::LoadStep& step : file_.load) {
      if (!step.when.holds(values_)) continue;
      append(plan.roots, own_files(step.files));
      append(plan.opened_by_name, knowledge::each_with_values(step.opens, values_));
      append(plan.preloaded, step.preloads);
      if (step.searches_toolkits) append(plan.fallback_folders, site_.toolkit_libraries);
    }
    return plan;
  }

  Linkage linkage() {
    LinkPlan plan = link_plan();
    if (!os::on_windows) return resolve_linkage(files_, site_.loader, plan);
    plan.fallback_folders = folders_added_by(site_.context, package_.distribution.folder, file_.id);
    plan.other_folders = site_.toolkit_libraries;
    return resolve_imports(site_.context, plan, site_.python.version);
  }

  const PythonEnvironment& site_;
  const os::Files& files_;
  const os::Environment& variables_;
  const knowledge::PackageFile& file_;
  GpuPackage package_;
  knowledge::PackageValues values_;
};

}  // namespace

GpuPackage read_package(const PythonEnvironment& environment, const knowledge::PackageFile& file,
                        const Distribution& distribution) {
  return PackageReader(environment, file, distribution).run();
}

}  // namespace doctor::probes
