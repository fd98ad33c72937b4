#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

/// The files in a Python package's .dist-info folder.
namespace doctor::formats {

/// By the names of PEP 508, such as sys_platform.
using MarkerValues = std::map<std::string, std::string>;

/// False also where the marker can't be read, or names something that has no value here.
bool marker_holds(std::string_view marker, const MarkerValues& values);

/// Those that hold for one interpreter, without their markers.
struct PackageRequirements {
  Strings always;
  std::map<std::string, Strings> by_extra;
};
PackageRequirements read_requirements(std::string_view metadata, MarkerValues values);

struct RecordedFile {
  std::string path;
  std::uint64_t size = 0;  ///< 0 where it is not recorded.
};

/// What a RECORD lists.
struct PackageRecord {
  std::vector<RecordedFile> binaries;
  Strings packages;  ///< The topmost folders that have an __init__.py.
  bool is_editable = false;
};
PackageRecord read_package_record(std::string_view text);

/// By its name: a shared library, a DLL or a compiled module.
bool is_binary_name(std::string_view path);

}  // namespace doctor::formats
