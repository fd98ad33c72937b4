#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/facts/failure.hpp"
#include "model/facts/linkage.hpp"
#include "util/gpu_code.hpp"
#include "util/lists.hpp"
#include "util/requirement.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

/// Why this interpreter is judged. The `caller` is a Python that started the doctor as a module.
BOOST_DEFINE_ENUM_CLASS(ChosenBy, path, option, caller, notebook, activation, project)

BOOST_DEFINE_ENUM_CLASS(ProjectTool, uv, poetry, pixi)

/// A folder whose tool keeps the environment in step with a lock file.
struct Project {
  ProjectTool tool = ProjectTool::uv;
  std::string folder;
  bool is_current = true;  ///< The tool would find it from the current folder.
  /// The distributions that it names, each with its section: empty, "group NAME" or "optional
  /// NAME".
  /// A report keeps this only for those that it names anyway, as `Distribution::section`.
  std::map<std::string, std::string> listed;
  std::string python_versions;  ///< Those that it is meant for: ">=3.10".
  bool allows_cuda = false;     ///< pixi offers CUDA builds only to a project that says so.
};
BOOST_DESCRIBE_STRUCT(Project, (), (tool, folder, is_current, python_versions, allows_cuda))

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
  ChosenBy chosen_by = ChosenBy::path;
  std::optional<std::string> passed_over;  ///< The project's environment, which is someone else's.
  std::optional<Project> project;
  std::optional<Keyword> conda_program;  ///< mamba or micromamba, where there is no conda.
  bool lacks_pip = false;
  bool externally_managed = false;  ///< The system's own, into which pip refuses to install.

  std::string executable;  ///< Behind any shim.
};
BOOST_DESCRIBE_STRUCT(Interpreter, (),
                      (path, kind, query, version, prefix, extension_suffix, module_folders,
                       has_headers, conda, made_by_uv, chosen_by, passed_over, project,
                       conda_program, lacks_pip, externally_managed))

struct Distribution {
  std::string name;  ///< In lower case, with '-' between words.
  std::string version;
  std::string folder;
  std::string installer;
  /// Those that bear on the GPU. What their extras require is among them.
  std::optional<Strings> requirements;
  /// Set where its metadata names a build, as in 2.8.0+cu126. PyPI has no such version.
  std::optional<bool> tagged;
  std::optional<bool> requested;  ///< Set where pip says that the user asked for it by name.

  std::optional<std::string> section;  ///< Set where the project lists it.

  std::vector<Requirement> required() const {
    std::vector<Requirement> all;
    for (const std::string& text : requirements.value_or(Strings{})) all.emplace_back(text);
    return all;
  }
};
BOOST_DESCRIBE_STRUCT(Distribution, (),
                      (name, version, folder, installer, requirements, tagged, requested, section))

/// A compiled module that calls into a package, and is therefore tied to one release of it.
struct BrokenExtension {
  std::string path;
  bool cached = false;
  Strings missing_symbols;
  std::string distribution;  ///< Empty where it is not known.
};
BOOST_DESCRIBE_STRUCT(BrokenExtension, (), (path, cached, missing_symbols, distribution))

/// Whether the package needs its main CUDA binary. It is `certain` where its import loads that.
BOOST_DEFINE_ENUM_CLASS(PartNeed, required, certain, optional)

/// What a package that compiles at run time finds.
struct RunTimeCompiler {
  std::string found;
  std::string elsewhere;  ///< One that is not on PATH.
};
BOOST_DESCRIBE_STRUCT(RunTimeCompiler, (), (found, elsewhere))

struct GpuPackage {
  static constexpr bool omits_defaults = true;
  Keyword framework;  ///< The name of its file in checks/data/packages. Empty where it has none.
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

  std::string module;  ///< What a program imports.
  PartNeed need = PartNeed::required;
  std::vector<GpuCode> other_code;  ///< Of its further large binaries.
  bool links_torch = false;
  bool imports_torch = false;
  bool is_published_wheel = false;  ///< Its source may not be published.
  bool libraries_followed = false;
  Strings may_open;  ///< Libraries that are not found, and whose names are in its main binary.
  Strings gpu_only_libraries;  ///< It opens these only once a program asks for the GPU.
  std::map<std::string, std::string>
      needed_for;                ///< The libraries that only some of its work needs.
  std::string missing_variant;   ///< Its library for torch's CUDA version, which is not there.
  std::string variant_variable;  ///< It has named that library.
  std::optional<int> oldest_sm;  ///< It refuses older GPUs.
  bool ignores_wheels = false;   ///< It would not find NVIDIA's wheels by itself.
  bool needs_preload_call = false;
  bool toolkit_check_off = false;
  std::optional<RunTimeCompiler> c_compiler;
  // These are recorded only where it lacks a library.
  Strings library_holders;                          ///< Requirements that bring its own libraries.
  std::map<std::string, Strings> extras;            ///< What each of its extras would install.
  std::map<std::string, std::string> lost_library;  ///< The distribution that should hold each.

  Keyword id() const { return or_else(framework, distribution.name); }
};
BOOST_DESCRIBE_STRUCT(GpuPackage, (),
                      (framework, distribution, gpu_build, cuda, extension, extension_kind, linkage,
                       code_file, code, missing_modules, missing_files, broken_extensions,
                       cache_folder, cache_writable, damaged_cache_files, unexamined_cache_files,
                       unread_caches, unread, module, need, other_code, links_torch, imports_torch,
                       is_published_wheel, variant_variable, library_holders, libraries_followed,
                       may_open, gpu_only_libraries, needed_for, missing_variant, oldest_sm,
                       ignores_wheels, needs_preload_call, toolkit_check_off, c_compiler, extras,
                       lost_library))

struct PythonPackages {
  std::vector<Distribution> distributions;  ///< Only those that bear on the GPU.
  std::vector<GpuPackage> gpu_packages;
  Strings unread;  ///< Module folders that could not be listed.

  /// The probe's own reading of every distribution, which a trial need not repeat.
  std::shared_ptr<const void> site;

  const Distribution* named(std::string_view name) const {
    for (const Distribution& distribution : distributions) {
      if (distribution.name == name) return &distribution;
    }
    return nullptr;
  }
  const GpuPackage* gpu_package(std::string_view name) const {
    return first_where(gpu_packages,
                       [&](const GpuPackage& each) { return each.distribution.name == name; });
  }
  /// None without a torch that is built for CUDA.
  std::optional<Version> torch_cuda() const {
    const GpuPackage* torch = gpu_package("torch");
    return torch != nullptr ? torch->cuda : std::nullopt;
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
