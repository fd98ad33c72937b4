#pragma once

#include "model/facts/python.hpp"
#include "probes/linker.hpp"

namespace doctor::probes {

/// A Python environment, as far as its files show it.
struct PythonEnvironment {
  const Context& context;
  const Loader& loader;
  const Interpreter& python;
  const PythonPackages& packages;
  Strings wheel_libraries;  ///< The lib folders of NVIDIA's wheels.
  Strings toolkit_libraries;

  bool has_module(const std::string& name) const;
};

/// Reads what one framework's files say: its CUDA version, its compiled modules and how they find
/// their libraries.
GpuPackage describe_package(const PythonEnvironment& environment, Framework framework,
                            const Distribution& distribution);

}  // namespace doctor::probes
