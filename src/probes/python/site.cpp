#include "probes/python/site.hpp"

#include <map>
#include <set>

#include "formats/elf.hpp"
#include "formats/pe.hpp"
#include "knowledge/frameworks.hpp"
#include "os/system.hpp"
#include "probes/linker.hpp"
#include "probes/parallel.hpp"
#include "probes/python/distribution_reader.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

bool is_cuda_need(const std::string& name) {
  if (starts_with_any(name, {"libnvidia-", "nvml."})) return false;
  return knowledge::is_cuda_library(name) ||
         starts_with_any(name, {"libtorch_cuda.", "libc10_cuda.", "torch_cuda.", "c10_cuda."});
}

void read_binary_headers(std::string_view bytes, PackageBinary& binary) {
  if (bytes.starts_with("MZ")) {
    const formats::Pe pe = formats::parse_pe(bytes);
    for (const std::string& name : pe.imports) binary.needed.push_back(lowercase(name));
    binary.has_code = std::ranges::count(pe.sections, ".nv_fatb", &formats::PeSection::name) > 0;
    binary.is_module = binary.path.ends_with(".pyd");
    return;
  }
  const formats::Elf elf(bytes);
  binary.needed = elf.linkage().needed;
  binary.has_code = !elf.contents(".nv_fatbin").empty();
  Strings start{"PyInit_" + std::string(before(path::name(binary.path), "."))};
  elf.remove_defined(start);
  binary.is_module = start.empty();
}

/// Marks the binaries that reach CUDA only through another library.
class CudaReach {
 public:
  CudaReach(const os::Files& files, const Loader& loader, Site& site)
      : files_(files), loader_(loader), site_(site) {}

  void run() {
    // One without modules is there for others to link. Linking torch or TensorFlow shows nothing.
    for (const bool has_modules : {false, true}) {
      for (InstalledPackage& package : site_.packages) {
        if (package.has_modules() != has_modules) continue;
        spread_in(package);
        for (const PackageBinary& binary : package.binaries) {
          reaches_.emplace(path::name(binary.path), binary.uses_cuda && !has_modules);
        }
      }
    }
  }

 private:
  void spread_in(InstalledPackage& package) {
    std::map<std::string, const PackageBinary*> own;
    for (const PackageBinary& binary : package.binaries) own[path::name(binary.path)] = &binary;
    for (bool changed = true; std::exchange(changed, false);) {
      for (PackageBinary& binary : package.binaries) {
        for (const std::string& name : binary.needed) {
          const auto sibling = own.find(name);
          const bool is_own = sibling != own.end();
          const bool cuda = is_own ? sibling->second->uses_cuda : reaches_cuda(name, binary);
          const bool torch = is_own && sibling->second->links_torch;
          changed |= (cuda && !binary.uses_cuda) || (torch && !binary.links_torch);
          binary.uses_cuda |= cuda;
          binary.links_torch |= torch;
        }
      }
    }
  }

  // conda keeps a package's libraries apart from its modules, and so do builds from source.
  bool reaches_cuda(const std::string& name, const PackageBinary& user) {
    if (os::on_windows || starts_with_any(name, {"libtorch", "libc10", "libtensorflow"})) {
      return false;
    }
    if (const auto known = reaches_.find(name); known != reaches_.end()) return known->second;
    const std::string file = usable_path(loader_.search(name, own_search_path(files_, user.path)));
    const auto library = read_package_binary(files_, file);
    return reaches_[name] = library && library->uses_cuda;
  }

  const os::Files& files_;
  const Loader& loader_;
  Site& site_;
  std::map<std::string, bool> reaches_;
};

}  // namespace

bool InstalledPackage::has_modules() const {
  return std::ranges::any_of(binaries, &PackageBinary::is_module);
}

bool InstalledPackage::uses_cuda() const {
  return std::ranges::any_of(binaries, &PackageBinary::uses_cuda);
}

bool InstalledPackage::may_require(const std::string& name) const {
  const auto names_it = [&](const std::string& text) {
    return text.starts_with(name) && Requirement(text).name == name;
  };
  const auto has_it = [&](const auto& extra) {
    return std::ranges::any_of(extra.second, names_it);
  };
  return std::ranges::any_of(requirements.always, names_it) ||
         std::ranges::any_of(requirements.by_extra, has_it);
}

const InstalledPackage* Site::named(std::string_view name) const {
  return first_where(packages,
                     [&](const InstalledPackage& each) { return each.distribution.name == name; });
}

std::vector<const InstalledPackage*> Site::required_by(
    const std::vector<const InstalledPackage*>& users) const {
  Strings open;
  for (const InstalledPackage* user : users) {
    append(open, user->requirements.always);
    for (const auto& [extra, more] : user->requirements.by_extra) append(open, more);
  }
  std::set<std::string> seen;
  std::vector<const InstalledPackage*> found;
  for (std::size_t next = 0; next < open.size(); ++next) {
    if (!seen.insert(open[next]).second) continue;
    const Requirement requirement(open[next]);
    const InstalledPackage* package = named(requirement.name);
    if (package == nullptr) continue;
    add_once(found, package);
    append(open, package->requirements.always);
    for (const auto& [extra, more] : package->requirements.by_extra) {
      if (has(requirement.extras, extra)) append(open, more);
    }
  }
  return found;
}

std::optional<PackageBinary> read_package_binary(const os::Files& files, const std::string& path) {
  const auto mapped = files.map(path);
  if (!mapped) return std::nullopt;
  PackageBinary binary{.path = path, .size = mapped->bytes.size()};
  try {
    read_binary_headers(mapped->bytes, binary);
  } catch (const FormatError&) {
    return std::nullopt;
  }
  binary.uses_cuda = binary.has_code || std::ranges::any_of(binary.needed, is_cuda_need);
  binary.links_torch = std::ranges::any_of(binary.needed, [](const std::string& name) {
    return starts_with_any(name, {"libc10.so", "libtorch_cpu.so", "libtorch.so", "libc10_cuda.so",
                                  "libtorch_cuda.so", "c10.dll", "torch_cpu.dll"});
  });
  return binary;
}

Strings library_folders_in(const std::vector<const InstalledPackage*>& packages) {
  Strings folders;
  for (const InstalledPackage* package : packages) {
    for (const PackageBinary& binary : package->binaries) {
      if (!binary.is_module) add_once(folders, path::parent(binary.path));
    }
  }
  return folders;
}

Site read_site(const Context& context, const Loader& loader, const Interpreter& python) {
  Site site{python.module_folders};
  std::vector<std::pair<std::string, Distribution>> infos;
  std::set<std::string> names;
  for (const std::string& folder : python.module_folders) {
    const auto entries = context.files.list(folder);
    if (entries.is_unknown()) site.unread.push_back(folder);
    for (const os::FolderEntry& entry : entries.value_or({})) {
      if (!entry.name.ends_with(".dist-info") && !entry.name.ends_with(".egg-info")) continue;
      const std::string stem = entry.name.substr(0, entry.name.rfind('.'));
      const Distribution named{.name = distribution_name(before(stem, "-")),
                               .version = std::string(before(after(stem, "-"), "-")),
                               .folder = folder};
      // An earlier folder's copy is the one that Python imports. pip leaves names with '~' behind.
      if (named.name.starts_with('~') || !names.insert(named.name).second) continue;
      infos.emplace_back(path::join(folder, entry.name), named);
    }
  }
  // Side by side, as a cold or remote disk makes each file wait.
  constexpr std::size_t readers = 4;
  const auto read_one = [&](const std::pair<std::string, Distribution>& info) {
    return read_distribution(context.files, python, info.first, info.second);
  };
  site.packages = in_parallel(infos, read_one, readers);
  CudaReach(context.files, loader, site).run();
  return site;
}

}  // namespace doctor::probes
