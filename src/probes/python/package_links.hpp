#pragma once

#include "probes/linker.hpp"
#include "probes/python/packages.hpp"

/// Follows a package's libraries, and reads the GPU code that it would load.
namespace doctor::probes {

/// With the folders that Python has loaded libraries from by the time that the package needs them.
LinkPlan plan_for_parts(const PythonEnvironment& environment, const PackageParts& parts,
                        bool imports_torch, bool may_preload);

Linkage follow_libraries(const PythonEnvironment& environment, const GpuPackage& package,
                         LinkPlan plan);

/// Picks the package's main part among the entries, and fills in its linkage and need. Returns the
/// part's path.
std::string follow_main_part(const PythonEnvironment& environment,
                             const std::vector<CudaEntry>& entries, const LinkPlan& plan,
                             GpuPackage& package);

/// Reads the largest file with GPU code that the main part loads, and the package's other large
/// ones.
void read_loaded_code(const PythonEnvironment& environment, const PackageParts& parts,
                      const Strings& optional_files, GpuPackage& package);

/// The CUDA libraries that the file may open by name, and of which no version is anywhere.
Strings unfound_names_in(const PythonEnvironment& environment, const std::string& file);

/// Notes what could bring the libraries that the package lacks, and drops what no check needs.
void sum_up_linkage(const PythonEnvironment& environment, const PackageParts& parts,
                    GpuPackage& package);

}  // namespace doctor::probes
