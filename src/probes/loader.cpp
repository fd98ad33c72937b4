#include "probes/loader.hpp"

#include "formats/elf.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {

std::string usable_path(const LibrarySearch& search) {
  const LibraryFile* picked = search.picked();
  if (picked == nullptr || picked->state != LibraryState::usable) return {};
  return picked->path;
}

LibraryState state_of_library(const Observed<std::string>& header, const BinaryKind& kind,
                              const BinaryKind& program) {
  if (header.is(Reason::denied)) return LibraryState::unreadable;
  if (!kind.known()) return LibraryState::corrupt;
  if (kind.differs_from(program)) return LibraryState::other_cpu;
  return LibraryState::usable;
}

Loader::Loader(const Context& context, const Platform& platform)
    : files_(context.files), native_(platform.native) {
  preloads_ = words_of(replace_all(context.variable("LD_PRELOAD"), ":", " "));
  int number = 0;
  for (const std::string& entry :
       split(replace_all(context.variable("LD_LIBRARY_PATH"), ";", ":"), ':')) {
    const std::string folder = or_else(entry, ".");
    ++number;
    if (files_.is_folder(folder)) library_path_.emplace_back(number, folder);
  }
  // The built-in folders are the distribution's choice: multiarch ones on Debian's family, lib64
  // elsewhere.
  const std::string multiarch = native_.cpu + "-linux-gnu";
  system_folders_ = {"/lib64", "/usr/lib64"};
  if (files_.exists("/etc/debian_version")) {
    system_folders_ = {"/lib/" + multiarch, "/usr/lib/" + multiarch, "/lib", "/usr/lib"};
  }
  cache_file_ = files_.map("/etc/ld.so.cache").value_or({});
  try {
    cache_ = formats::parse_loader_cache(cache_file_.bytes);
  } catch (const FormatError&) {
    cache_.clear();  // The loader, too, does without a cache that it can't read.
  }
}

bool Loader::consider(LibrarySearch& search, const std::string& path, LibraryOrigin origin,
                      int entry) const {
  const auto info = files_.info(path);
  if (!info && !files_.link_target(path)) return true;
  LibraryFile file{
      .path = path, .real_path = files_.real_path(path), .origin = origin, .entry = entry};
  const auto is_same_file = [&](const LibraryFile& seen) {
    const auto other = files_.info(seen.path);
    return seen.path == path || (info && other && other->identity == info->identity);
  };
  if (std::ranges::any_of(search.files, is_same_file)) return true;
  const auto header = files_.read(path, 64);
  file.kind = formats::elf_kind(header.value_or(""));
  file.version = after(path::name(file.real_path), ".so.");
  file.state = state_of_library(header, file.kind, native_);
  if (!info) file.state = LibraryState::dangling;
  if (info && info->type == os::FileType::fifo) file.state = LibraryState::fifo;
  search.files.push_back(std::move(file));
  return !info.is(Reason::failed);
}

void Loader::search_folders(LibrarySearch& search, const std::string& name, const Strings& folders,
                            LibraryOrigin origin) const {
  for (const std::string& folder : folders) {
    if (!consider(search, path::join(folder, name), origin)) return;
  }
}

LibrarySearch Loader::search(const std::string& name, const OwnSearchPath& own) const {
  LibrarySearch search;
  if (contains(name, "/")) {
    consider(search, name, LibraryOrigin::rpath);
    return search;
  }
  for (std::size_t i = 0; i < preloads_.size(); ++i) {
    // A preloaded file answers to its soname, which its own name begins, or for a link name is
    // begun by.
    const std::string preloaded = path::name(preloads_[i]);
    const bool same_library = preloaded.starts_with(name) ||
                              (preloaded.ends_with(".so") && name.starts_with(preloaded)) ||
                              (name == "libcuda.so.1" && preloaded.starts_with("libcuda.so."));
    if (same_library && files_.exists(preloads_[i])) {
      consider(search, preloads_[i], LibraryOrigin::preload, static_cast<int>(i) + 1);
    }
  }
  search_folders(search, name, own.rpath, LibraryOrigin::rpath);
  auto origin = LibraryOrigin::library_path;
  for (const auto& [entry, folder] : library_path_) {
    if (!consider(search, path::join(folder, name), origin, entry)) {
      origin = LibraryOrigin::elsewhere;
    }
  }
  search_folders(search, name, own.runpath, LibraryOrigin::runpath);
  for (const auto& cached : cache_) {
    if (cached.name == name) consider(search, std::string(cached.path), LibraryOrigin::cache);
  }
  search_folders(search, name, system_folders_, LibraryOrigin::system);
  return search;
}

void Loader::add_elsewhere(LibrarySearch& search, const std::string& name,
                           const Strings& folders) const {
  for (const std::string& folder : folders) {
    consider(search, path::join(folder, name), LibraryOrigin::elsewhere);
  }
}

Strings Loader::cached_names(std::string_view prefix) const {
  Strings names;
  for (const auto& cached : cache_) {
    if (cached.name.starts_with(prefix)) add_once(names, std::string(cached.name));
  }
  return names;
}

}  // namespace doctor::probes
