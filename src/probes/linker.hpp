#pragma once

#include "formats/binary.hpp"
#include "model/facts/linkage.hpp"
#include "probes/loader.hpp"

namespace doctor::probes {

/// Reads a mapped file without bringing its GPU code into memory. Throws FormatError.
formats::Binary read_mapped_binary(const os::MappedFile& file);

/// From an ELF or PE header.
BinaryKind kind_of_file(const os::Files&, const std::string& path);

/// How a program comes to its libraries, beyond what their headers say.
struct LinkPlan {
  Strings roots;             ///< Loaded in this order.
  std::string executable;    ///< Its RPATH applies to all that it loads.
  Strings opened_by_name;    ///< What the last root opens at run time.
  Strings fallback_folders;  ///< Where the package looks by itself, when the loader finds nothing.
  Strings preloaded;         ///< Beginnings of names that it takes from those folders first.
  Strings other_folders;     ///< Where a missing library might be; only for a fix.
  /// The folders of the packages that it requires. Where a file's own search path lacks a library,
  /// Python is taken to have loaded it from here.
  Strings provided_folders;
  /// Another package's, which are loaded first. What their files lack is that package's fault.
  Strings foreign_folders;
  /// The first root is a Python module, whose every symbol must be in one of its libraries.
  bool binds_all_symbols = false;
};

LinkedLibrary linked_library(const std::string& name, const std::string& needed_by,
                             const LibrarySearch& search);
bool is_usable(const LinkedLibrary& library);
/// The driver's libraries do not count: no package brings them.
std::size_t count_missing(const Linkage& linkage);
/// A Linkage holds the CUDA libraries, and any other only where it is at fault.
bool is_worth_recording(const LinkedLibrary& library);

/// The RPATH or RUNPATH of an ELF file, with $ORIGIN filled in.
OwnSearchPath own_search_path(const os::Files&, const std::string& path);

/// Follows the needed libraries breadth first, as the loader does.
Linkage resolve_linkage(const os::Files&, const Loader&, const LinkPlan&);

/// Of the undefined symbols of `file` that `wanted` picks, those that none of the libraries
/// defines. None where a library can't be read, since that one may define them.
Strings unresolved_symbols(const os::Files& files, const std::string& file,
                           const Strings& libraries,
                           const std::function<bool(std::string_view)>& wanted);

}  // namespace doctor::probes
