#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/python_metadata.hpp"
#include "model/facts/python.hpp"
#include "probes/context.hpp"
#include "probes/loader.hpp"

/// Every distribution of a Python environment, with the headers of its binaries.
namespace doctor::probes {

struct PackageBinary {
  std::string path;
  std::uint64_t size = 0;
  Strings needed;
  bool is_module = false;  ///< Python can import it.
  bool has_code = false;
  bool links_torch = false;
  bool names_cuda = false;  ///< It shows no use of CUDA, but may open it by name.
  bool uses_cuda = false;   ///< By itself, or through a library that it needs.
};

struct InstalledPackage {
  Distribution distribution;
  formats::PackageRequirements requirements;
  std::vector<PackageBinary> binaries;
  Strings folders;  ///< Of its top Python packages.
  Strings lost;     ///< Binaries that it lists, and that are gone.
  Strings damaged;  ///< Those that are cut short.
  Strings unread;
  bool damaged_uses_cuda = false;
  bool is_published_wheel = false;  ///< No wheel that is built here has the tag "manylinux".

  bool has_modules() const;
  bool uses_cuda() const;
  /// Also through an extra.
  bool may_require(const std::string& name) const;
};

struct Site {
  Strings module_folders;
  std::vector<InstalledPackage> packages;
  Strings unread;  ///< Module folders that could not be listed.

  const InstalledPackage* named(std::string_view name) const;
  /// The installed ones that these require, at any depth. Their own extras count too.
  std::vector<const InstalledPackage*> required_by(
      const std::vector<const InstalledPackage*>& users) const;
};

Site read_site(const Context& context, const Loader& loader, const Interpreter& python);

/// From its headers alone. None where it can't be read.
std::optional<PackageBinary> read_package_binary(const os::Files& files, const std::string& path);
/// The folders that hold the packages' binaries, each once.
Strings library_folders_in(const std::vector<const InstalledPackage*>& packages);

}  // namespace doctor::probes
