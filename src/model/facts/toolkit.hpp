#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/facts/failure.hpp"
#include "model/facts/library.hpp"
#include "model/facts/trial.hpp"
#include "util/binary_kind.hpp"
#include "util/text.hpp"
#include "util/version.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(ToolkitSource, nvidia, distribution, conda, pip, hpc_sdk)

/// `option` is --cuda-home. A `search` looks in the folders where toolkits usually are.
enum class FoundBy { option, path, cuda_home, cuda_path, cuda_root, search };

/// One way that leads to a toolkit. It is saved as the setting's name, or as the folder searched.
struct ToolkitLead {
  FoundBy way = FoundBy::search;
  std::string folder;

  static constexpr std::array settings{"--cuda-home", "PATH", "CUDA_HOME", "CUDA_PATH",
                                       "CUDA_ROOT"};

  static std::optional<ToolkitLead> parse(std::string_view text) {
    const auto way = static_cast<FoundBy>(std::ranges::find(settings, text) - settings.begin());
    return ToolkitLead{way, way == FoundBy::search ? std::string(text) : ""};
  }
  std::string str() const {
    return way == FoundBy::search ? folder : settings.at(static_cast<std::size_t>(way));
  }
  bool operator==(const ToolkitLead&) const = default;
};
BOOST_DESCRIBE_STRUCT(ToolkitLead, (), (folder))

struct Toolkit {
  std::string root;
  std::string nvcc;
  std::vector<ToolkitLead> found_by;
  ToolkitSource source = ToolkitSource::nvidia;
  std::optional<Version> version;  ///< From its files; nothing is run to learn it.
  BinaryKind kind;

  bool found_through(FoundBy way) const {
    return std::ranges::count(found_by, way, &ToolkitLead::way) > 0;
  }
};
BOOST_DESCRIBE_STRUCT(Toolkit, (), (root, nvcc, found_by, source, version, kind))

/// What a setting such as CUDA_HOME points at. A `runtime` has libraries or headers, but no nvcc.
BOOST_DEFINE_ENUM_CLASS(HomeTarget, toolkit, runtime, unreadable, missing, inside_toolkit, list,
                        other)

struct ToolkitSetting {
  std::string name;
  std::string value;
  HomeTarget target = HomeTarget::toolkit;
  std::string root;  ///< Of the toolkit that it names, or was meant to.
};
BOOST_DESCRIBE_STRUCT(ToolkitSetting, (), (name, value, target, root))

struct Toolkits {
  std::vector<Toolkit>
      all;  ///< Best first: --cuda-home, PATH, the variables, then the usual places.
  std::vector<ToolkitSetting> settings;
  Strings modules;  ///< Environment modules that offer CUDA.

  const Toolkit* active() const { return all.empty() ? nullptr : &all.front(); }
  const Toolkit* at(std::string_view root) const {
    for (const auto& toolkit : all) {
      if (toolkit.root == root) return &toolkit;
    }
    return nullptr;
  }
};
BOOST_DESCRIBE_STRUCT(Toolkits, (), (all, settings, modules))

struct DeclaredAttribute {
  int id = 0;
  std::string name;
};
BOOST_DESCRIBE_STRUCT(DeclaredAttribute, (), (id, name))

/// The newer device attributes of the active toolkit's cuda.h.
struct DeclaredAttributes {
  std::string header;
  std::vector<DeclaredAttribute> attributes;
};
BOOST_DESCRIBE_STRUCT(DeclaredAttributes, (), (header, attributes))

struct ToolkitPart {
  std::string name;
  std::string path;  ///< Where it is, or where it should be.
  bool present = false;
  std::optional<Version> version;
};
BOOST_DESCRIBE_STRUCT(ToolkitPart, (), (name, path, present, version))

/// The active toolkit, as its nvcc and headers describe it.
struct Nvcc {
  Toolkit toolkit;
  ProgramResult version_query;
  std::optional<Version> version;
  std::vector<int> architectures;  ///< Empty where nvcc is too old to list them.
  std::vector<ToolkitPart> parts;
  std::optional<int> newest_gcc;
  std::optional<int> newest_clang;
  std::optional<int> oldest_msvc;  ///< As _MSC_VER.
  std::optional<int> newest_msvc;
  std::string compiler_in_dry_run;
  std::string compiler_in_profile;
  std::string stubs_folder;
  std::optional<LibraryFile>
      loaded_runtime;  ///< The libcudart that the loader gives this toolkit's programs.

  Strings library_folders;
  Strings program_folders;  ///< PATH as nvcc's children get it.
};
BOOST_DESCRIBE_STRUCT(Nvcc, (),
                      (toolkit, version_query, version, architectures, parts, newest_gcc,
                       newest_clang, compiler_in_dry_run, compiler_in_profile, stubs_folder,
                       loaded_runtime, oldest_msvc, newest_msvc))

BOOST_DEFINE_ENUM_CLASS(CompilerFamily, unknown, gcc, clang, other, msvc)

struct Compiler {
  std::string path;
  CompilerFamily family = CompilerFamily::unknown;
  Version version;
  BinaryKind kind;    ///< Of its own executable.
  BinaryKind target;  ///< Of the code it makes.
  std::optional<Version> glibc;
  ProgramResult query;
  Strings setup;  ///< The script that sets a shell up for it, such as vcvars64.bat, and that
                  ///< script's option.
  VariableChanges variables;  ///< What the script sets, where it was run.
};
BOOST_DESCRIBE_STRUCT(Compiler, (),
                      (path, family, version, kind, target, glibc, query, setup, variables))

inline constexpr Version first_nvcc_with_ccbin_variable{12, 6};

struct HostCompiler {
  std::string named;     ///< As the setting spells it.
  std::string named_by;  ///< "PATH", "--ccbin", "nvcc.profile" or a variable.
  std::optional<Compiler> compiler;
  std::string missing_linker;  ///< nvcc compiles with gcc but links with g++.
  Strings dangling_variables;  ///< CUDAHOSTCXX and the like, where they name no program.
};
BOOST_DESCRIBE_STRUCT(HostCompiler, (),
                      (named, named_by, compiler, missing_linker, dangling_variables))

/// Looked for only where the build fails.
struct OtherCompilers {
  std::vector<Compiler> all;
};
BOOST_DESCRIBE_STRUCT(OtherCompilers, (), (all))

/// The host compiler's attempt to link with -lcuda.
struct DriverLink {
  ProgramResult result;
};
BOOST_DESCRIBE_STRUCT(DriverLink, (), (result))

}  // namespace doctor
