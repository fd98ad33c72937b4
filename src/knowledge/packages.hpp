#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "knowledge/package_values.hpp"

/// The files of checks/data/packages. docs/packages.md explains each member.
namespace doctor::knowledge {

struct SharedFiles {
  std::string name;
  Strings distributions;
};
BOOST_DESCRIBE_STRUCT(SharedFiles, (), (name, distributions))

struct Companion {
  std::string distribution;
  std::string name;
  bool same_cuda = false;
  bool needs_cuda = false;
  std::string same_version_as;
};
BOOST_DESCRIBE_STRUCT(Companion, (), (distribution, name, same_cuda, needs_cuda, same_version_as))

struct ValueSource {
  std::string file;
  std::string distribution;
  std::string capture;
  std::string variable;
};
BOOST_DESCRIBE_STRUCT(ValueSource, (), (file, distribution, capture, variable))

struct LoadStep {
  PackageCondition when;
  Strings files;
  Strings opens;
  Strings preloads;
  bool searches_toolkits = false;
  bool for_gpu_only = false;
  std::string needed_for;
  bool ignores_wheels = false;
  bool imports_torch = false;
};
BOOST_DESCRIBE_STRUCT(LoadStep, (),
                      (when, files, opens, preloads, searches_toolkits, for_gpu_only, needed_for,
                       ignores_wheels, imports_torch))

struct PreloadCall {
  PackageCondition when;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(PreloadCall, (), (when, text))

struct CudaVariant {
  PackageCondition when;
  std::string file;
};
BOOST_DESCRIBE_STRUCT(CudaVariant, (), (when, file))

struct GpuFloor {
  PackageCondition when;
  int sm = 0;
};
BOOST_DESCRIBE_STRUCT(GpuFloor, (), (when, sm))

struct ExtensionModule {
  std::string name;
  std::string file;
};
BOOST_DESCRIBE_STRUCT(ExtensionModule, (), (name, file))

/// Other packages' compiled modules that call into this one.
struct Extensions {
  Strings libraries;
  Strings symbols;
  std::vector<ExtensionModule> modules;
  Strings cached;
};
BOOST_DESCRIBE_STRUCT(Extensions, (), (libraries, symbols, modules, cached))

struct KernelCache {
  std::string folder;
  std::string folder_variable;
  std::string off_variable;
  std::string cubins;
};
BOOST_DESCRIBE_STRUCT(KernelCache, (), (folder, folder_variable, off_variable, cubins))

struct InstallRecipe {
  PackageCondition when;
  std::string text;
  Strings remove;
  Strings specs;
  std::map<std::string, std::string> variables;
  bool from_source = false;
  bool no_build_isolation = false;
};
BOOST_DESCRIBE_STRUCT(InstallRecipe, (),
                      (when, text, remove, specs, variables, from_source, no_build_isolation))

struct Cache {
  std::string variable;
  std::string folder;
};
BOOST_DESCRIBE_STRUCT(Cache, (), (variable, folder))

struct ExerciseSettings {
  std::map<std::string, std::string> forced;
  std::map<std::string, std::string> defaults;
  Strings unset;
};
BOOST_DESCRIBE_STRUCT(ExerciseSettings, (), (forced, defaults, unset))

struct Exercise {
  std::string name;
  Strings signs;
  std::string code;
};
BOOST_DESCRIBE_STRUCT(Exercise, (), (name, signs, code))

BOOST_DEFINE_ENUM_CLASS(LibrariesFrom, wheels, dependencies, system)
BOOST_DEFINE_ENUM_CLASS(Compiles, nothing, kernels, extensions, ops, c)

struct PackageFile {
  std::string id;  ///< The file's name.
  std::string name;
  int order = 100;
  Strings sources;
  Strings distributions;
  Strings parts;
  std::string conda_name;
  std::string version_file;
  SharedFiles shared_files;
  std::vector<Companion> companion;
  bool serves_others = false;
  bool cpu_is_usual = false;

  std::map<std::string, ValueSource> values;
  Strings gpu_build_has;
  std::string extension;
  Strings code_files;
  Strings optional_files;
  std::vector<CudaVariant> per_cuda;
  std::vector<GpuFloor> oldest_sm;
  Strings required_modules;
  Strings optional_modules;
  Strings required_files;
  std::string python_headers_for;
  std::optional<Version> numpy2_since;

  LibrariesFrom libraries_from = LibrariesFrom::wheels;
  Strings libraries_in;
  Strings library_hints;
  std::vector<LoadStep> load;
  std::optional<PreloadCall> preload_call;
  Compiles compiles = Compiles::nothing;
  std::string skip_check_variable;
  Strings c_compilers;
  std::optional<Extensions> extensions;
  std::optional<KernelCache> kernel_cache;
  std::vector<InstallRecipe> install;

  std::string module;
  Strings loaded_files;
  bool takes_gpu_by_itself = false;
  std::vector<Cache> cache;
  ExerciseSettings settings;
  std::vector<Exercise> exercise;

  /// Whether NVIDIA's wheels serve it without being on the loader's path.
  bool finds_wheels(const PackageValues& of_build) const;
  /// Whether one of the load steps that hold has this set.
  bool has_step(bool LoadStep::*trait, const PackageValues& of_build) const;
  /// Whether the distribution is the package, a part of it or a companion.
  bool names(std::string_view distribution) const;
  /// The first that the distribution fits, or null.
  const Companion* companion_for(std::string_view distribution) const;
  /// Null where it has none of that name.
  const Exercise* exercise_named(std::string_view wanted) const;
};
BOOST_DESCRIBE_STRUCT(PackageFile, (),
                      (name, order, sources, distributions, conda_name, version_file, shared_files,
                       companion, serves_others, values, gpu_build_has, extension, code_files,
                       required_modules, optional_modules, required_files, python_headers_for,
                       numpy2_since, libraries_from, library_hints, load, compiles, extensions,
                       kernel_cache, install, module, loaded_files, takes_gpu_by_itself, cache,
                       settings, exercise, parts, cpu_is_usual, optional_files, per_cuda, oldest_sm,
                       preload_call, skip_check_variable, c_compilers, libraries_in))

using PackageFiles = std::span<const PackageFile>;

/// Throws InputError, which names the line.
PackageFile read_package_file(std::string_view id, std::string_view text);
/// The built-in ones, in the order of a report. They are parsed at the first call.
PackageFiles package_files();
/// A later release's report may name a package that has no file here. It gets one with no rules.
const PackageFile& package_file(std::string_view id, PackageFiles files = package_files());

}  // namespace doctor::knowledge
