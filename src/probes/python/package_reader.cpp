#include <algorithm>
#include <optional>

#include "formats/elf.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/releases.hpp"
#include "os/system.hpp"
#include "probes/linker.hpp"
#include "probes/python/package_links.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

class PackageReader {
 public:
  PackageReader(const PythonEnvironment& environment, const knowledge::PackageFile& file,
                const PackageParts& parts)
      : site_(environment),
        files_(environment.context.files),
        variables_(environment.context.environment),
        file_(file),
        parts_(parts),
        package_{.framework = file.id, .distribution = parts.front()->distribution} {}

  GpuPackage run() {
    read_general_values();
    read_values();
    read_build();
    package_.module = knowledge::with_values(file_.module, values_).value_or("");
    find_extension();
    find_required_parts();
    if (package_.gpu_build) read_code();
    if (package_.gpu_build && file_.extensions) read_extensions(*file_.extensions);
    if (file_.kernel_cache) read_kernel_cache(*file_.kernel_cache);
    if (!package_.extension_kind.differs_from(site_.python.kind)) read_linkage();
    settle_cuda_version();
    sum_up_linkage(site_, parts_, package_);
    if (count_missing(package_.linkage) > 0) {
      package_.library_holders = knowledge::each_with_values(file_.libraries_in, values_);
    }
    read_run_time_needs();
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
    if (!source.variable.empty()) {
      if (variables_.value(source.variable).empty()) return std::nullopt;
      return variables_.value(source.variable);
    }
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
      const auto* other = first_where(site_.site.packages, [&](const InstalledPackage& each) {
        return knowledge::fits_pattern(each.distribution.name, source.distribution);
      });
      if (other == nullptr) return std::nullopt;
      distribution = &other->distribution;
    }
    return knowledge::captured(distribution->name + " " + distribution->version, source.capture);
  }

  void read_general_values() {
    const Version python = site_.python.version;
    values_ = {{"version", package_.distribution.version},
               {"installer", package_.distribution.installer},
               {"python_tag", formatted("{}{}", python.major, python.minor)},
               {"prefix", site_.python.prefix},
               {"home", variables_.value("HOME")},
               {"cache_home", variables_.value("XDG_CACHE_HOME")}};
    if (values_["cache_home"].empty()) values_["cache_home"] = values_["home"] + "/.cache";
    if (const auto cuda = site_.packages.torch_cuda()) {
      knowledge::set_cuda(values_, *cuda, "torch_");
    }
    package_.is_published_wheel = parts_.front()->is_published_wheel;
    optional_files_ = own_files(file_.optional_files);
    entries_ = cuda_entries(files_, parts_, optional_files_);
    if (!entries_.empty() && entries_.front().binary->uses_cuda) {
      values_["gpu_code"] = entries_.front().binary->path;
    }
    package_.links_torch =
        file_.id != "torch" && !entries_.empty() && entries_.front().binary->links_torch;
    const auto cuda = cuda_of_parts(parts_, !file_.id.empty());
    if (cuda && file_.per_cuda.empty()) values_["cuda_seen"] = cuda->str();
    for (const InstalledPackage* part : parts_) {
      append(package_.unread, part->unread);
      append(package_.missing_files, part->damaged);
    }
  }

  void read_values() {
    for (const auto& [name, source] : file_.values) {
      if (const auto value = read_value(source)) values_[name] = *value;
    }
  }

  void read_build() {
    const auto was_found = [&](const std::string& name) { return values_.contains(name); };
    // It is a CPU build only where all that could show CUDA was read.
    package_.gpu_build = file_.gpu_build_has.empty() || !package_.unread.empty() ||
                         std::ranges::any_of(file_.gpu_build_has, was_found);
    if (package_.gpu_build) {
      package_.cuda = Version::parse(value_in(values_, was_found("cuda") ? "cuda" : "cuda_seen"));
    }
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
    if (!found.empty()) read_code_in(found.front());
  }

  void read_code_in(const std::string& file) {
    const auto mapped = noted(file, files_.map(file));
    if (!mapped) return;
    try {
      package_.code = read_mapped_binary(*mapped).code;
      package_.code_file = file;
    } catch (const FormatError&) {
      add_once(package_.missing_files, file);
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

  // The one library, of those for several CUDA versions, that it would pick beside this torch.
  std::string variant_for_torch() {
    const auto* variant = first_where(file_.per_cuda, [&](const knowledge::CudaVariant& each) {
      return each.when.holds(values_);
    });
    if (variant == nullptr) return {};
    const auto name = knowledge::with_values(variant->file, values_);
    if (!name) return {};
    const std::string pattern = os::on_windows ? replace_all(*name, ".so", ".dll") : *name;
    const Strings found = own_files({pattern});
    if (found.empty() && package_.unread.empty()) package_.missing_variant = pattern;
    for (const std::string& value : found.empty() ? variant->when.has : Strings{}) {
      if (file_.values.contains(value)) {
        package_.variant_variable += file_.values.at(value).variable;
      }
    }
    return found.empty() ? "" : found.back();
  }

  void add_load_steps(LinkPlan& plan) {
    append(plan.other_folders, knowledge::each_with_values(file_.library_hints, values_));
    for (const knowledge::LoadStep& step : file_.load) {
      if (!step.when.holds(values_)) continue;
      const Strings opened = knowledge::each_with_values(step.opens, values_);
      append(plan.roots, own_files(step.files));
      append(plan.opened_by_name, opened);
      if (step.for_gpu_only) append(package_.gpu_only_libraries, opened);
      for (const std::string& name : step.needed_for.empty() ? Strings{} : opened) {
        package_.needed_for[name] = step.needed_for;
      }
      append(plan.preloaded, step.preloads);
      if (step.searches_toolkits) append(plan.fallback_folders, site_.toolkit_libraries);
    }
  }

  // Where the data file names the binaries, it also says how they find their libraries.
  LinkPlan link_plan() {
    const auto names_files = [](const knowledge::LoadStep& step) { return !step.files.empty(); };
    LinkPlan plan{.executable = site_.python.executable, .other_folders = site_.wheel_libraries};
    const bool finds_wheels = file_.finds_wheels(values_);
    package_.imports_torch = file_.has_step(&knowledge::LoadStep::imports_torch, values_);
    const bool imports_torch = package_.links_torch || package_.imports_torch;
    if (std::ranges::none_of(file_.load, names_files) || imports_torch ||
        !file_.libraries_in.empty()) {
      plan = plan_for_parts(site_, parts_, imports_torch, finds_wheels);
    }
    if (!file_.id.empty() && finds_wheels) plan.fallback_folders = site_.wheel_libraries;
    package_.ignores_wheels = file_.id.empty() ? plan.fallback_folders.empty() : !finds_wheels;
    plan.binds_all_symbols &= file_.id.empty();
    append(plan.other_folders, site_.toolkit_libraries);
    add_load_steps(plan);
    return plan;
  }

  void read_linkage() {
    LinkPlan plan = link_plan();
    if (const std::string variant = variant_for_torch(); !variant.empty()) {
      plan.roots = {variant};
      read_code_in(variant);
    }
    if (!file_.per_cuda.empty() && plan.roots.empty()) return;
    std::string main;
    if (plan.roots.empty()) {
      main = follow_main_part(site_, entries_, plan, package_);
    } else {
      package_.linkage = follow_libraries(site_, package_, plan);
    }
    if (!file_.id.empty() && package_.need == PartNeed::optional) {
      package_.need = PartNeed::required;
    }
    if (package_.module.empty()) package_.module = module_to_import(*parts_.front(), main);
    const auto is_main = [&](const CudaEntry& each) { return each.binary->path == main; };
    const CudaEntry* entry = first_where(entries_, is_main);
    if (entry != nullptr && entry->binary->is_module && file_.extension.empty()) {
      package_.extension = main;
      package_.extension_kind = kind_of_file(files_, main);
    }
    if (entry != nullptr && package_.code.empty() && file_.code_files.empty()) {
      read_loaded_code(site_, parts_, optional_files_, package_);
    }
    if (entry != nullptr && file_.id.empty()) package_.may_open = unfound_names_in(site_, main);
    read_preload_need(plan);
  }

  void read_preload_need(LinkPlan plan) {
    if (!file_.preload_call || os::on_windows || plan.roots.empty()) return;
    if (!file_.preload_call->when.holds(values_)) return;
    plan.fallback_folders.clear();
    plan.preloaded.clear();
    package_.needs_preload_call = count_missing(follow_libraries(site_, package_, plan)) > 0;
  }

  void settle_cuda_version() {
    if (package_.cuda || !package_.gpu_build || picks_a_variant()) return;
    for (const LinkedLibrary& library : package_.linkage.libraries) {
      if (!package_.cuda) package_.cuda = knowledge::cuda_of_library(library.name);
    }
    // A runtime that is linked in shows no version. But only so new a compiler writes this PTX.
    for (const FatbinGroup& group : package_.cuda ? GpuCode{} : package_.code) {
      for (const CodeTarget& target : group.targets) {
        if (target.ptx) package_.cuda = std::max(package_.cuda, knowledge::cuda_of_ptx(target.isa));
      }
    }
  }

  bool picks_a_variant() const {
    if (!file_.per_cuda.empty()) return true;
    return !entries_.empty() &&
           std::ranges::count(entries_, entries_.front().family, &CudaEntry::family) > 1;
  }

  void read_run_time_needs() {
    const auto* floor = first_where(
        file_.oldest_sm, [&](const knowledge::GpuFloor& each) { return each.when.holds(values_); });
    if (floor != nullptr) package_.oldest_sm = floor->sm;
    package_.toolkit_check_off = variables_.value(file_.skip_check_variable) == "1";
    if (file_.compiles != knowledge::Compiles::c || os::on_windows) return;
    RunTimeCompiler& compiler = package_.c_compiler.emplace();
    const std::string named = variables_.value("CC");
    for (const std::string& name : named.empty() ? file_.c_compilers : Strings{named}) {
      compiler.found =
          or_else(compiler.found, files_.find_program(name, variables_.entries("PATH")));
    }
    for (const std::string& name : file_.c_compilers) {
      compiler.elsewhere = or_else(compiler.elsewhere, files_.find_program(name, {"/usr/bin"}));
    }
  }

  const PythonEnvironment& site_;
  const os::Files& files_;
  const os::Environment& variables_;
  const knowledge::PackageFile& file_;
  const PackageParts& parts_;
  GpuPackage package_;
  Strings optional_files_;
  std::vector<CudaEntry> entries_;
  knowledge::PackageValues values_;
};

}  // namespace

GpuPackage read_package(const PythonEnvironment& environment, const knowledge::PackageFile& file,
                        const PackageParts& parts) {
  return PackageReader(environment, file, parts).run();
}

}  // namespace doctor::probes
