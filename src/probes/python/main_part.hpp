#pragma once

#include <optional>
#include <string>
#include <vector>

#include "probes/python/site.hpp"

/// What the files of any package tell of its use of CUDA, without a data file.
namespace doctor::probes {

/// The distributions that make up one package, the one that names it first.
using PackageParts = std::vector<const InstalledPackage*>;

/// A binary that the package loads by itself, and that uses CUDA.
struct CudaEntry {
  const PackageBinary* binary = nullptr;
  std::uint64_t weight = 0;  ///< Its size, with that of the package's libraries that it needs.
  PartNeed need = PartNeed::required;
  bool is_imported = false;  ///< The package's __init__.py imports it, whatever happens.
  /// The same for the binaries of which the package picks one, such as one for each CUDA version.
  std::string family;
};

/// The main one first. Where no binary shows CUDA, the modules of a package that is named for
/// the GPU count, or else one that may open CUDA by name. `optional_files` are left out.
std::vector<CudaEntry> cuda_entries(const os::Files& files, const PackageParts& parts,
                                    const Strings& optional_files);

/// What its Python code may load from places that the loader does not know.
enum class Preloads { nothing, own_libraries, nvidias_wheels };
Preloads preloads_of(const os::Files& files, const Site& site, const PackageParts& parts);

/// From the runtime that it links, its name, or NVIDIA's wheels that it requires.
std::optional<Version> cuda_of_parts(const PackageParts& parts, bool with_extras);

bool is_named_for_gpu(const Distribution& distribution);
/// Empty where it has none.
std::string module_to_import(const InstalledPackage& package, const std::string& main_file);

}  // namespace doctor::probes
