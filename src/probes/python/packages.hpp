#pragma once

#include <string>

#include "knowledge/packages.hpp"
#include "model/facts/python.hpp"
#include "model/facts/toolkit.hpp"
#include "probes/context.hpp"
#include "probes/loader.hpp"
#include "probes/python/main_part.hpp"

namespace doctor::probes {

/// A Python environment, as far as its files show it.
struct PythonEnvironment {
  const Context& context;
  const Loader& loader;
  const Interpreter& python;
  const Site& site;
  const PythonPackages& packages;  ///< Those read so far. torch is the first.
  std::string real_prefix;
  Strings wheel_libraries;  ///< The lib folders of NVIDIA's wheels.
  Strings toolkit_libraries;
};

/// Finds and reads the packages that use CUDA. The files add what theirs do not show.
PythonPackages find_packages(const Context& context, const Platform& platform,
                             const Interpreter& python, const Observed<Toolkits>& toolkits,
                             knowledge::PackageFiles known);

/// Reads what one package's files say: its CUDA version, its compiled modules and how they find
/// their libraries.
GpuPackage read_package(const PythonEnvironment& environment, const knowledge::PackageFile& file,
                        const PackageParts& parts);

}  // namespace doctor::probes
