#pragma once

#include "formats/binary.hpp"
#include "model/facts/linkage.hpp"
#include "probes/loader.hpp"

namespace doctor::probes {

/// Reads a mapped file without bringing its GPU code into memory. Throws FormatError.
formats::Binary read_mapped_binary(const os::MappedFile& file);

/// From an ELF or PE header.
BinaryKind kind_of_file(const os::Files& files, const std::string& path);

/// How a program comes to its libraries, beyond what their headers say.
struct LinkPlan {
  Strings roots;             ///< Loaded in this order.
  std::string executable;    ///< Its RPATH applies to all that it loads.
  Strings opened_by_name;    ///< What the last root opens at run time.
  Strings fallback_folders;  ///< Where the package looks by itself, when the loader finds nothing.
  Strings
      preloaded;  ///< Beginnings of names that the package takes from the fallback folders first.
  Strings other_folders;  ///< Where a missing library might be; only for a fix.
};

/// Follows the needed libraries breadth first, as the loader does.
Linkage resolve_linkage(const os::Files& files, const Loader& loader, const LinkPlan& plan);

/// Of the undefined symbols of `file` that `wanted` picks, those that none of the libraries
/// defines.
Strings unresolved_symbols(const os::Files& files, const std::string& file,
                           const Strings& libraries,
                           const std::function<bool(std::string_view)>& wanted);

}  // namespace doctor::probes
