#pragma once

#include <string>
#include <vector>

#include "model/facts/linkage.hpp"
#include "probes/context.hpp"
#include "probes/linker.hpp"

namespace doctor::probes {

/// A folder in C:\Windows.
std::string windows_folder(const Context&, const std::string& name);

/// Works out what Windows's loader would find in the folders, taken in the order they were added.
/// It loads nothing.
class DllSearch {
 public:
  DllSearch(const Context& context, BinaryKind program)
      : context_(context), program_(std::move(program)) {}

  void add(const std::string& folder, LibraryOrigin origin, int entry = 0);
  /// System32, which for a 32-bit program is SysWOW64.
  void add_system_folder();
  /// The Windows folder and PATH; as `elsewhere` for a loader that does not look there.
  void add_path(bool searched = true);

  LibrarySearch find(const std::string& name) const;

 private:
  struct Folder {
    std::string path;
    LibraryOrigin origin;
    int entry;
  };

  const Context& context_;
  BinaryKind program_;
  std::vector<Folder> folders_;
};

/// Follows the imports of the plan's roots. Python 3.8 and later searches for a module's DLLs
/// without PATH.
Linkage resolve_imports(const Context&, const LinkPlan&, std::optional<Version> python);

/// The folders that a package adds to the search before it loads its modules.
Strings folders_added_by(const Context&, const std::string& site_packages,
                         const std::string& package);
/// Where installers put the DLLs that GPU programs need.
Strings usual_dll_folders(const Context&);

}  // namespace doctor::probes
