#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/facts/failure.hpp"
#include "model/facts/linkage.hpp"
#include "util/gpu_code.hpp"
#include "util/lists.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

struct Interpreter {
  std::string path;
  BinaryKind kind;
  ProgramResult query;
  Version version;
  std::string prefix;
  std::string extension_suffix;  ///< ".cpython-312-x86_64-linux-gnu.so"
  Strings module_folders;
  bool has_headers = false;
  bool conda = false;
  bool made_by_uv = false;

  std::string executable;  ///< Behind any shim.
};
BOOST_DESCRIBE_STRUCT(Interpreter, (),
                      (path, kind, query, version, prefix, extension_suffix, module_folders,
                       has_headers, conda, made_by_uv))

struct Distribution {
  std::string name;  ///< In lower case, with '-' between words.
  std::string version;
  std::string folder;
  std::string installer;
};
BOOST_DESCRIBE_STRUCT(Distribution, (), (name, version, folder, installer))

/// A compiled module that calls into a package, and is therefore tied to one release of it.
struct BrokenExtension {
  std::string path;
  bool cached = false;
  Strings missing_symbols;
};
BOOST_DESCRIBE_STRUCT(BrokenExtension, (), (path, cached, missing_symbols))

struct GpuPackage {
  Keyword framework;  ///< The name of its file in checks/data/packages.
  Distribution distribution;
  bool gpu_build = true;
  std::optional<Version> cuda;  ///< Where only the major version is known, the minor is 0.
  std::string extension;        ///< Its main compiled module.
  BinaryKind extension_kind;
  Linkage linkage;
  std::string code_file;
  GpuCode code;
  Strings missing_modules;
  Strings missing_files;
  std::vector<BrokenExtension> broken_extensions;
  std::string cache_folder;
  bool cache_writable = true;
  Strings damaged_cache_files;
  int unexamined_cache_files = 0;
  Strings unread_caches;  ///< Unlike `unread`, these leave no doubt about the package.
  Strings unread;         ///< Files and folders that it may depend on, and that could not be read.
};
BOOST_DESCRIBE_STRUCT(GpuPackage, (),
                      (framework, distribution, gpu_build, cuda, extension, extension_kind, linkage,
                       code_file, code, missing_modules, missing_files, broken_extensions,
                       cache_folder, cache_writable, damaged_cache_files, unexamined_cache_files,
                       unread_caches, unread))

struct PythonPackages {
  std::vector<Distribution> distributions;  ///< Only those that bear on the GPU.
  std::vector<GpuPackage> gpu_packages;
  Strings unread;  ///< Module folders that could not be listed.

  const Distribution* named(std::string_view name) const {
    for (const Distribution& distribution : distributions) {
      if (distribution.name == name) return &distribution;
    }
    return nullptr;
  }
};
BOOST_DESCRIBE_STRUCT(PythonPackages, (), (distributions, gpu_packages, unread))

inline Keyword experiment_id(const std::string& package, const std::string& exercise) {
  return package + "/" + exercise;
}

/// One exercise of one package.
struct ImportRun {
  Keyword framework;
  bool imported = false;
  bool kernel_right = false;
  bool kernel_wrong = false;
  std::string error;   ///< The traceback.
  std::string remark;  ///< What the package says of itself, or why no kernel was run.
  Strings libraries;   ///< The CUDA libraries that it really loaded.
  std::optional<CallFailure> loss;
  Keyword exercise;
  bool import_only = false;  ///< There was no GPU for it, or it is no build for one.
  Keywords steps;            ///< Those that gave the right result on the GPU.
  Keyword step;              ///< The last that was begun.
  std::int64_t duration_ms = 0;

  Keyword experiment() const { return experiment_id(framework, exercise); }
  /// One that was skipped has neither passed nor failed.
  bool passed() const { return !failed() && imported && (kernel_right || import_only); }
  bool failed() const { return kernel_wrong || !error.empty() || loss; }
};
BOOST_DESCRIBE_STRUCT(ImportRun, (),
                      (framework, imported, kernel_right, kernel_wrong, error, remark, libraries,
                       loss, exercise, import_only, steps, step, duration_ms))

struct PythonImports {
  std::vector<ImportRun> runs;

  /// Null for any other experiment.
  const ImportRun* run_of(const Keyword& experiment) const {
    return first_where(runs, [&](const ImportRun& run) { return run.experiment() == experiment; });
  }
};
BOOST_DESCRIBE_STRUCT(PythonImports, (), (runs))

}  // namespace doctor
