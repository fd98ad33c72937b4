#include "probes/python/main_part.hpp"

#include <map>
#include <set>

#include "knowledge/frameworks.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

using BinariesByName = std::multimap<std::string, const PackageBinary*>;

// NVIDIA's libraries that a package carries are not its own work.
BinariesByName own_binaries(const PackageParts& parts, const Strings& left_out) {
  BinariesByName own;
  for (const InstalledPackage* part : parts) {
    for (const PackageBinary& binary : part->binaries) {
      const std::string name = path::name(binary.path);
      const bool is_carried = !binary.is_module && knowledge::is_cuda_library(name);
      if (!is_carried && !has(left_out, binary.path)) own.emplace(name, &binary);
    }
  }
  return own;
}

std::uint64_t weight_of(const PackageBinary& binary, const BinariesByName& own) {
  std::vector<const PackageBinary*> all{&binary};
  std::uint64_t weight = 0;
  for (std::size_t next = 0; next < all.size(); ++next) {
    weight += all[next]->size;
    for (const std::string& name : all[next]->needed) {
      if (const auto found = own.find(name); found != own.end()) add_once(all, found->second);
    }
  }
  return weight;
}

// The words of the lines that import or load, and are not indented, and so not inside a `try` or an
// `if`.
std::set<std::string> imported_at_once(const os::Files& files, const std::string& folder) {
  std::set<std::string> words;
  const std::string code = files.text(path::join(folder, "__init__.py"));
  for (const std::string_view line : lines_of(code)) {
    const bool loads = contains_any(line, {"CDLL(", "LoadLibrary("}) && !is_space(line.front());
    if (!loads && !starts_with_any(line, {"import ", "from "})) continue;
    std::string text(before(line, "#"));
    std::ranges::replace_if(text, std::not_fn(is_word_char), ' ');
    for (const std::string& word : words_of(text)) words.insert(word);
  }
  return words;
}

std::string family_of_binary(const std::string& file) {
  std::string family = path::join(path::parent(file), before(path::name(file), ".cp"));
  std::erase_if(family, is_digit);
  return family;
}

bool has_cpu_twin(const PackageBinary& binary, const BinariesByName& own) {
  const auto [first, last] = own.equal_range(path::name(binary.path));
  return std::any_of(first, last, [](const auto& twin) { return !twin.second->uses_cuda; });
}

PartNeed need_of(const CudaEntry& entry, const BinariesByName& own, bool is_for_gpu) {
  if (entry.is_imported || is_for_gpu) return PartNeed::required;
  if (has_cpu_twin(*entry.binary, own)) return PartNeed::optional;
  const auto outweighs_it = [&](const auto& other) {
    return !other.second->uses_cuda && other.second->size > entry.weight;
  };
  return std::ranges::any_of(own, outweighs_it) ? PartNeed::optional : PartNeed::required;
}

// Loaders lie near the top of a package, so the rest is not read.
Preloads preloads_in_top_files(const os::Files& files, const std::string& folder) {
  constexpr std::size_t most_files = 150;
  Strings sources{path::join(folder, "__init__.py")};
  for (const char* pattern : {"*.py", "*/__init__.py", "*/*.py"}) {
    append(sources, files.matching(folder, pattern));
  }
  sources.resize(std::min(sources.size(), most_files));
  bool loads = false;
  bool names_wheels = false;
  for (const std::string& file : sources) {
    const std::string code = files.text(file);
    if (contains_any(code, {"pathfinder", "import torch"})) return Preloads::nvidias_wheels;
    loads |= contains_any(code, {"CDLL", "LoadLibrary", "load_library", "dlopen", "RTLD_GLOBAL"});
    names_wheels |= contains_any(code, {"\"nvidia", "'nvidia", " nvidia", "/nvidia/"});
    if (loads && names_wheels) return Preloads::nvidias_wheels;
  }
  return loads ? Preloads::own_libraries : Preloads::nothing;
}

std::set<int> majors_required(const Strings& requirements) {
  std::set<int> majors;
  for (const std::string& text : requirements) {
    if (const auto major = knowledge::cuda_major_required(text)) majors.insert(*major);
  }
  return majors;
}

std::set<int> majors_linked(const PackageParts& parts) {
  std::set<int> majors;
  for (const auto& [name, binary] : own_binaries(parts, {})) {
    for (const std::string& library : binary->needed) {
      if (const auto cuda = knowledge::cuda_of_library(library)) majors.insert(cuda->major);
    }
  }
  return majors;
}

}  // namespace

std::vector<CudaEntry> cuda_entries(const os::Files& files, const PackageParts& parts,
                                    const Strings& optional_files) {
  const BinariesByName own = own_binaries(parts, optional_files);
  std::set<std::string> needed;
  for (const auto& [name, binary] : own) {
    needed.insert(binary->needed.begin(), binary->needed.end());
  }
  std::map<std::string, std::set<std::string>> imports;
  for (const InstalledPackage* part : parts) {
    for (const std::string& folder : part->folders) {
      imports[folder] = imported_at_once(files, folder);
    }
  }
  const bool is_for_gpu = is_named_for_gpu(parts.front()->distribution);
  const bool shows_cuda =
      std::ranges::any_of(own, [](const auto& each) { return each.second->uses_cuda; });
  std::vector<CudaEntry> entries;
  for (const auto& [name, binary] : own) {
    const bool counts =
        shows_cuda ? binary->uses_cuda : binary->names_cuda || (is_for_gpu && binary->is_module);
    if (!counts || (shows_cuda && needed.contains(name) && !binary->is_module)) continue;
    const auto words = imports.find(path::parent(binary->path));
    CudaEntry entry{.binary = binary,
                    .weight = weight_of(*binary, own),
                    .is_imported = words != imports.end() &&
                                   words->second.contains(std::string(before(name, "."))),
                    .family = family_of_binary(binary->path)};
    entry.is_imported &= shows_cuda || is_for_gpu;
    entry.need = shows_cuda || is_for_gpu ? need_of(entry, own, is_for_gpu) : PartNeed::optional;
    entries.push_back(entry);
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const CudaEntry& a, const CudaEntry& b) { return a.weight > b.weight; });
  return entries;
}

Preloads preloads_of(const os::Files& files, const Site& site, const PackageParts& parts) {
  Preloads most = Preloads::nothing;
  for (const InstalledPackage* part : parts) {
    // Another package's code loads a part that has none.
    if (!part->has_modules() && part->folders.empty()) return Preloads::nvidias_wheels;
    for (const std::string& text : part->requirements.always) {
      const InstalledPackage* other = site.named(Requirement(text).name);
      if (other == nullptr || knowledge::library_in_wheel(other->distribution.name)) continue;
      if (other->uses_cuda() && !other->folders.empty()) return Preloads::nvidias_wheels;
    }
    for (const std::string& folder : part->folders) {
      most = std::max(most, preloads_in_top_files(files, folder));
    }
  }
  return most;
}

std::optional<Version> cuda_of_parts(const PackageParts& parts, bool with_extras) {
  std::set<int> majors = majors_linked(parts);
  const InstalledPackage& main = *parts.front();
  const std::string tag = "-" + std::string(after(main.distribution.version, "+"));
  for (const std::string& name : {main.distribution.name, tag}) {
    const auto major = cuda_major_in_name(name);
    if (major && majors.empty()) majors = {*major};
  }
  if (majors.empty()) majors = majors_required(main.requirements.always);
  if (majors.empty() && with_extras) {
    for (const auto& [extra, more] : main.requirements.by_extra) {
      majors.merge(majors_required(more));
    }
  }
  // With several, it picks one when it runs.
  if (majors.size() != 1) return std::nullopt;
  return Version{*majors.begin(), 0};
}

bool is_named_for_gpu(const Distribution& distribution) {
  return name_says_gpu(distribution.name) || contains(distribution.version, "+cu");
}

std::string module_to_import(const InstalledPackage& package, const std::string& main_file) {
  const std::string* folder = first_where(
      package.folders, [&](const std::string& each) { return path::is_inside(main_file, each); });
  if (folder == nullptr && !package.folders.empty()) folder = package.folders.data();
  if (folder == nullptr) {
    if (path::parent(main_file) != package.distribution.folder) return {};
    return std::string(before(path::name(main_file), "."));
  }
  if (!path::is_inside(*folder, package.distribution.folder)) return path::name(*folder);
  const std::string inside(trim(folder->substr(package.distribution.folder.size()), "/\\"));
  return replace_all(replace_all(inside, "/", "."), "\\", ".");
}

}  // namespace doctor::probes
