#include "probes/linker.hpp"

#include <deque>
#include <set>

#include "formats/elf.hpp"
#include "formats/pe.hpp"
#include "knowledge/frameworks.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

constexpr std::size_t most_symbols_listed = 8;
constexpr std::size_t most_libraries = 1000;

// A file that can't be read as ELF needs and defines nothing; the search has judged its header
// already.
void with_elf(const os::Files& files, const std::string& path,
              const std::function<void(const formats::Elf&)>& use) {
  const auto mapped = files.map(path);
  try {
    if (mapped) use(formats::Elf(mapped->bytes));
  } catch (const FormatError&) {
    return;
  }
}

// "cuMemAlloc_v2", but not "cudaMalloc", "cuFileRead", "cuGetEnv" or another library's
// "curl_easy_init".
bool is_driver_function(std::string_view name) {
  return starts_with_any(
      name, {"cuInit",      "cuCtx",       "cuDevice",   "cuDriver",  "cuMem",   "cuModule",
             "cuLaunch",    "cuStream",    "cuEvent",    "cuFunc",    "cuArray", "cuGraph",
             "cuLink",      "cuLibrary",   "cuKernel",   "cuTex",     "cuSurf",  "cuPointer",
             "cuOccupancy", "cuTensorMap", "cuGetError", "cuGetProc", "cuIpc",   "cuGreenCtx",
             "cuMulticast", "cuProfiler",  "cuGL"});
}

struct Loaded {
  std::string path;
  formats::ElfLinkage linkage;
  Strings inherited_rpath;  ///< Of the files that led to this one, the nearest first.
};

class Resolver {
 public:
  Resolver(const os::Files& files, const Loader& loader, const LinkPlan& plan)
      : files_(files), loader_(loader), plan_(plan) {}

  Linkage run() {
    Strings program_rpath;
    if (!plan_.executable.empty()) program_rpath = own_path(read(plan_.executable, {})).rpath;
    for (const std::string& root : plan_.roots) {
      std::size_t next = loaded_.size();
      loaded_.push_back(read(root, program_rpath));
      paths_[loaded_.back().linkage.soname] = root;
      if (&root == &plan_.roots.back()) append(loaded_.back().linkage.needed, plan_.opened_by_name);
      for (; next < std::min(loaded_.size(), most_libraries); ++next) follow(loaded_[next]);
    }
    if (!plan_.roots.empty() && !paths_.contains("libcuda.so.1")) {
      Strings all;
      for (const Loaded& each : loaded_) all.push_back(each.path);
      result_.unlinked_driver_calls =
          unresolved_symbols(files_, plan_.roots.front(), all, is_driver_function);
    }
    std::erase_if(result_.libraries, [](const LinkedLibrary& library) {
      return library.picked && library.picked->state == LibraryState::usable &&
             library.missing_versions.empty() && !knowledge::is_cuda_library(library.name) &&
             !contains(library.name, "boost_python");
    });
    return result_;
  }

 private:
  Loaded read(const std::string& path, const Strings& inherited) const {
    Loaded file{.path = path, .inherited_rpath = inherited};
    with_elf(files_, path, [&](const formats::Elf& elf) { file.linkage = elf.linkage(); });
    return file;
  }

  // A RUNPATH serves only the file's own needs, and switches every RPATH off for them.
  static OwnSearchPath own_path(const Loaded& file) {
    const auto expanded = [&](Strings folders) {
      const std::string origin = path::parent(file.path);
      for (std::string& folder : folders)
        folder = replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin);
      return folders;
    };
    if (!file.linkage.runpath.empty()) return {.runpath = expanded(file.linkage.runpath)};
    OwnSearchPath own{.rpath = expanded(file.linkage.rpath)};
    for (const std::string& folder : file.inherited_rpath) add_once(own.rpath, folder);
    return own;
  }

  LinkedLibrary find(const std::string& name, const Loaded& by) const {
    const bool preloaded = std::ranges::any_of(
        plan_.preloaded, [&](const std::string& start) { return name.starts_with(start); });
    OwnSearchPath own = own_path(by);
    if (preloaded)
      own.rpath.insert(own.rpath.begin(), plan_.fallback_folders.begin(),
                       plan_.fallback_folders.end());
    LibrarySearch search = loader_.search(name, own);
    if (search.picked() == nullptr)
      search = loader_.search(name, {.rpath = plan_.fallback_folders});
    if (search.picked() == nullptr || knowledge::is_cuda_library(name) ||
        name.starts_with("libstdc++")) {
      loader_.add_elsewhere(search, name, plan_.fallback_folders);
      loader_.add_elsewhere(search, name, plan_.other_folders);
    }
    LinkedLibrary library{.name = name, .needed_by = by.path};
    for (const LibraryFile& file : search.files) {
      LibraryFile tidied = file;
      if (contains(file.path, "/../"))
        tidied.path = path::join(files_.real_path(path::parent(file.path)), path::name(file.path));
      if (&file == search.picked()) {
        library.picked = tidied;
      } else {
        library.others.push_back(tidied);
      }
    }
    return library;
  }

  void follow(const Loaded& file) {
    const Strings passed_on =
        file.linkage.runpath.empty() ? own_path(file).rpath : file.inherited_rpath;
    for (const std::string& name : file.linkage.needed) {
      if (name.starts_with("ld-linux")) continue;
      if (!paths_.contains(name)) {
        const LinkedLibrary& library = result_.libraries.emplace_back(find(name, file));
        const bool usable = library.picked && library.picked->state == LibraryState::usable;
        paths_[name] = usable ? library.picked->path : "";
        if (usable) loaded_.push_back(read(library.picked->path, passed_on));
      }
      auto* library = first_where(result_.libraries,
                                  [&](const LinkedLibrary& each) { return each.name == name; });
      if (library != nullptr && !paths_[name].empty() && library->missing_versions.empty() &&
          library->missing_symbols.empty())
        match(file, *library);
    }
  }

  Strings versions_lacking(const Loaded& user, const std::string& name,
                           const Strings& defined) const {
    Strings lacking;
    // The loader only warns where a library has no versions at all.
    for (const formats::VersionNeed& need : user.linkage.needed_versions) {
      if (need.library == name && !need.weak && !defined.empty() && !has(defined, need.version))
        lacking.push_back(need.version);
    }
    return lacking;
  }

  void match(const Loaded& user, LinkedLibrary& library) const {
    const std::string& picked = paths_.at(library.name);
    const Loaded* provider =
        first_where(loaded_, [&](const Loaded& each) { return each.path == picked; });
    library.missing_versions =
        versions_lacking(user, library.name, provider->linkage.defined_versions);
    for (const LibraryFile& other :
         library.missing_versions.empty() ? std::vector<LibraryFile>{} : library.others) {
      const bool has_them =
          other.state == LibraryState::usable &&
          versions_lacking(user, library.name, read(other.path, {}).linkage.defined_versions)
              .empty();
      if (has_them && library.other_with_versions.empty()) library.other_with_versions = other.path;
    }
    if (library.name == "libcuda.so.1") {
      library.missing_symbols = unresolved_symbols(files_, user.path, {picked}, is_driver_function);
    } else if (knowledge::is_cuda_library(library.name) &&
               path::parent(picked) != path::parent(user.path)) {
      library.missing_symbols = versioned_symbols_lacking(user, library.name, picked);
    }
    if (!library.missing_versions.empty() || !library.missing_symbols.empty())
      library.needed_by = user.path;
  }

  // NVIDIA's libraries version their symbols, which tells which library each must come from.
  Strings versioned_symbols_lacking(const Loaded& user, const std::string& name,
                                    const std::string& picked) const {
    std::set<std::string, std::less<>> from_there;
    with_elf(files_, user.path, [&](const formats::Elf& elf) {
      elf.each_dynamic_symbol(formats::SymbolKind::undefined,
                              [&](const formats::ElfSymbol& symbol) {
                                const auto names_it = [&](const formats::VersionNeed& need) {
                                  return need.index == symbol.version_index && need.library == name;
                                };
                                if (std::ranges::any_of(user.linkage.needed_versions, names_it))
                                  from_there.emplace(symbol.name);
                              });
    });
    if (from_there.empty()) return {};
    return unresolved_symbols(files_, user.path, {picked},
                              [&](std::string_view symbol) { return from_there.contains(symbol); });
  }

  const os::Files& files_;
  const Loader& loader_;
  const LinkPlan& plan_;
  std::deque<Loaded> loaded_;
  std::map<std::string, std::string> paths_;  ///< By name; empty for one that was not found.
  Linkage result_;
};

}  // namespace

formats::Binary read_mapped_binary(const os::MappedFile& file) {
  return formats::read_binary(file.bytes, file.copy);
}

BinaryKind kind_of_file(const os::Files& files, const std::string& path) {
  const std::string start = files.text(path, 4096);
  return start.starts_with("MZ") ? formats::pe_kind(start) : formats::elf_kind(start);
}

Linkage resolve_linkage(const os::Files& files, const Loader& loader, const LinkPlan& plan) {
  return Resolver(files, loader, plan).run();
}

Strings unresolved_symbols(const os::Files& files, const std::string& file,
                           const Strings& libraries,
                           const std::function<bool(std::string_view)>& wanted) {
  std::set<std::string, std::less<>> open;
  with_elf(files, file, [&](const formats::Elf& elf) {
    elf.each_dynamic_symbol(formats::SymbolKind::undefined, [&](const formats::ElfSymbol& symbol) {
      if (!symbol.weak && wanted(symbol.name)) open.emplace(symbol.name);
    });
  });
  for (const std::string& library : libraries) {
    if (open.empty()) break;
    with_elf(files, library, [&](const formats::Elf& elf) {
      elf.each_dynamic_symbol(formats::SymbolKind::defined, [&](const formats::ElfSymbol& symbol) {
        if (const auto found = open.find(symbol.name); found != open.end()) open.erase(found);
      });
    });
  }
  Strings listed(open.begin(), open.end());
  listed.resize(std::min(listed.size(), most_symbols_listed));
  return listed;
}

}  // namespace doctor::probes
