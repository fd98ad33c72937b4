#pragma once

#include <functional>

#include "checks/fixes/fixes.hpp"
#include "model/facts/linkage.hpp"

namespace doctor::checks {

/// The file or package whose libraries are judged.
struct LinkSubject {
  std::string name;
  /// How to get a library that is nowhere on the machine.
  std::function<Fix(const std::string& library)> install;
  /// The version of the package's own copy of a library; empty where it brought none or that is not
  /// known.
  std::function<std::string(const LibraryFile&)> own_version;
  std::string package;  ///< Its name, where it is one.
};

/// How to get a DLL that a Python package's own reinstall would not bring.
std::optional<Fix> get_windows_library(const std::string& name);
/// For a Windows file that imports nvcuda.dll, which keeps it from loading at all.
std::optional<Finding> driver_dll_fault(const DriverFacts& facts, const Linkage& linkage,
                                        const std::string& file);

/// The faults in what the loader would do. A missing or stub driver is the driver checks' business.
std::vector<Finding> linkage_faults(const Machine& machine, const Linkage& linkage,
                                    const LinkSubject& subject);

}  // namespace doctor::checks
