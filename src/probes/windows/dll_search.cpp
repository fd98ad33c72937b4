#include "probes/windows/dll_search.hpp"

#include <deque>
#include <set>

#include "formats/bytes.hpp"
#include "formats/pe.hpp"
#include "knowledge/packages.hpp"
#include "probes/toolkit/layout.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

std::optional<Strings> imports_of(const os::Files& files, const std::string& file) {
  try {
    if (const auto mapped = files.map(file)) return formats::parse_pe(mapped->bytes).imports;
  } catch (const FormatError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// API sets are no files, and the old runtimes are found through a manifest.
bool provided_by_windows(std::string_view name) {
  return starts_with_any(name, {"api-ms-", "ext-ms-", "msvcr80", "msvcp80", "msvcr90", "msvcp90",
                                "mfc80", "mfc90", "vcomp90", "gdiplus."});
}

bool comes_with_python(std::string_view name) {
  return starts_with_any(name, {"python2", "python3", "vcruntime140"});
}

DllSearch search_for(const Context& context, const LinkPlan& plan, const std::string& root,
                     bool path_searched) {
  DllSearch search(context, kind_of_file(context.files, root));
  search.add(path::parent(root), LibraryOrigin::own_folder);
  if (!plan.executable.empty()) {
    search.add(path::parent(plan.executable), LibraryOrigin::own_folder);
  }
  for (const std::string& folder : plan.fallback_folders) {
    search.add(folder, LibraryOrigin::added_folder);
  }
  search.add_system_folder();
  search.add_path(path_searched);
  for (const std::string& folder : plan.other_folders) search.add(folder, LibraryOrigin::elsewhere);
  return search;
}

Strings toolkit_dll_folders(const Context& context) {
  Strings folders;
  for (const auto& [name, value] : context.environment.variables) {
    if (name.starts_with("CUDA_PATH") || name == "CUDA_HOME") {
      append(folders, library_folders_of(context.files, value));
    }
  }
  return folders;
}

}  // namespace

std::string windows_folder(const Context& context, const std::string& name) {
  return path::tidy(path::join(or_else(context.variable("SYSTEMROOT"), "C:\\Windows"), name));
}

void DllSearch::add(const std::string& folder, LibraryOrigin origin, int entry) {
  const auto listed = [&](const Folder& other) { return path::same(other.path, folder); };
  if (std::ranges::none_of(folders_, listed) && context_.files.is_folder(folder)) {
    folders_.push_back({folder, origin, entry});
  }
}

void DllSearch::add_system_folder() {
  add(windows_folder(context_, program_.bits == 32 ? "SysWOW64" : "System32"),
      LibraryOrigin::system);
}

void DllSearch::add_path(bool searched) {
  add(windows_folder(context_, ""), searched ? LibraryOrigin::system : LibraryOrigin::elsewhere);
  int number = 0;
  for (const std::string& folder : context_.environment.entries("PATH")) {
    add(folder, searched ? LibraryOrigin::path : LibraryOrigin::elsewhere, ++number);
  }
}

LibrarySearch DllSearch::find(const std::string& name) const {
  LibrarySearch search;
  for (const Folder& folder : folders_) {
    const std::string file_path = path::join(folder.path, name);
    if (!context_.files.exists(file_path)) continue;
    LibraryFile file{
        .path = file_path,
        .real_path = context_.files.real_path(file_path),
        .origin = folder.origin,
        .entry = folder.entry,
        .kind = kind_of_file(context_.files, file_path),
    };
    // Windows on Arm serves programs of two CPUs from one System32.
    BinaryKind served = program_;
    if (folder.origin == LibraryOrigin::system) served.cpu = file.kind.cpu;
    file.state = state_of_library(context_.files.read(file_path, 1), file.kind, served);
    search.files.push_back(file);
  }
  return search;
}

Linkage resolve_imports(const Context& context, const LinkPlan& plan,
                        std::optional<Version> python) {
  Linkage linkage{.path_ignored = python >= Version{3, 8}};
  std::set<std::string> seen;
  for (const std::string& root : plan.roots) {
    const DllSearch dlls = search_for(context, plan, root, !linkage.path_ignored);
    for (std::deque<std::string> users{root}; !users.empty(); users.pop_front()) {
      add_once(linkage.files, users.front());
      if (has(plan.foreign_folders, path::parent(users.front()))) continue;
      const auto imports = imports_of(context.files, users.front());
      if (!imports) add_once(linkage.unread, users.front());
      for (const std::string& spelled : imports.value_or(Strings{})) {
        const std::string name = lowercase(spelled);
        if (provided_by_windows(name) || (python && comes_with_python(name))) continue;
        if (!seen.insert(name).second) continue;
        const LinkedLibrary library = linked_library(name, users.front(), dlls.find(name));
        if (is_usable(library) && library.picked->origin != LibraryOrigin::system) {
          users.push_back(library.picked->path);
        }
        if (is_worth_recording(library)) linkage.libraries.push_back(library);
      }
    }
  }
  return linkage;
}

Strings folders_added_by(const Context& context, const std::string& site_packages,
                         const std::string& package) {
  const os::Files& files = context.files;
  // Wheels keep the DLLs that they bring in NAME.libs. conda's Python adds its own folder.
  Strings folders = files.matching(site_packages, package + "*.libs");
  append(folders, files.matching(path::parent(path::parent(site_packages)), "Library/bin"));
  const knowledge::PackageFile& file = knowledge::package_file(package);
  if (file.libraries_from == knowledge::LibrariesFrom::system && !file.preload_call) {
    const std::string nvcc = files.find_program("nvcc", context.environment.entries("PATH"));
    std::string bin;
    if (!nvcc.empty()) bin = path::parent(nvcc);
    if (context.environment.is_set("CUDA_PATH")) {
      bin = path::join(context.variable("CUDA_PATH"), "bin");
    }
    if (!bin.empty()) append(folders, {bin, path::join(bin, "x64")});
    return folders;
  }
  // The others look in many places, which differ by release. All are allowed for.
  for (const char* pattern : {"torch/lib", "nvidia/*/bin", "nvidia/*/bin/x86_64"}) {
    append(folders, files.matching(site_packages, pattern));
  }
  append(folders, files.matching(site_packages, package + "/lib"));
  append(folders, toolkit_dll_folders(context));
  return folders;
}

Strings usual_dll_folders(const Context& context) {
  Strings folders = toolkit_dll_folders(context);
  for (const std::string& root :
       context.files.matching(context.variable("PROGRAMFILES"), windows_toolkits)) {
    append(folders, library_folders_of(context.files, root));
  }
  folders.push_back(context.variable("BOOST_LIBRARYDIR"));
  for (const char* pattern : {"lib*", "stage/lib"}) {
    append(folders, context.files.matching(context.variable("BOOST_ROOT"), pattern));
  }
  append(folders,
         context.files.matching(context.variable("SYSTEMDRIVE") + "\\local", "boost_*/lib*"));
  return folders;
}

}  // namespace doctor::probes
