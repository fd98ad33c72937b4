#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/binary_kind.hpp"
#include "util/text.hpp"
#include "util/version.hpp"

/// What a toolkit's headers and programs say about it.
namespace doctor::formats {

std::optional<int> defined_number(std::string_view header, std::string_view macro);
/// From the output of `nvcc --version` or `ptxas --version`.
std::optional<Version> release_in(std::string_view version_output);
/// From `nvcc --list-gpu-arch`, sorted.
std::vector<int> listed_architectures(std::string_view output);
/// The enumerators of CUdevice_attribute in cuda.h, the first name for each id.
std::vector<std::pair<int, std::string>> declared_attributes(std::string_view cuda_h);

struct CompilerLimits {
  std::optional<int> newest_gcc;
  std::optional<int> newest_clang;
  std::optional<int> oldest_msvc;
  std::optional<int> newest_msvc;
};
CompilerLimits compiler_limits(std::string_view host_config_h);

/// The version and target in the banner of Microsoft's compiler, in any language.
std::optional<std::pair<Version, BinaryKind>> cl_banner(std::string_view output);

/// The value of nvcc's last -ccbin or --compiler-bindir among the words; empty where there is none.
std::string ccbin_in(const Strings& words);

/// The plan that `nvcc --dryrun` prints.
struct DryRun {
  std::string compiler;
  Strings include_folders;
  Strings library_folders;
  Strings program_folders;
  std::string cicc_folder;
  std::string libdevice_folder;
};
DryRun parse_dry_run(std::string_view output);

}  // namespace doctor::formats
