#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/facts/toolkit.hpp"

namespace doctor {

struct DisplayAdapter {
  std::string name;
  std::string address;  ///< On the PCI bus, where the registry tells it.
  bool nvidia = false;
  int device_id = 0;
  std::string
      nvidia_driver;  ///< "560.94"; empty where the adapter has another maker's driver, or none.
};
BOOST_DESCRIBE_STRUCT(DisplayAdapter, (), (name, address, nvidia, device_id, nvidia_driver))

struct DisplayAdapters {
  std::vector<DisplayAdapter> all;
  int watchdog_seconds = 0;  ///< How long Windows lets a kernel hold a WDDM GPU; 0 for no limit.
};
BOOST_DESCRIBE_STRUCT(DisplayAdapters, (), (all, watchdog_seconds))

struct VisualStudio {
  std::string name;
  std::string root;
  std::vector<Compiler>
      compilers;  ///< One for each toolset, host and target, as their folders name them.
  std::string msbuild_extensions;  ///< The folder that CUDA's MSBuild files go in.
  std::vector<Version> cuda_integrations;
};
BOOST_DESCRIBE_STRUCT(VisualStudio, (),
                      (name, root, compilers, msbuild_extensions, cuda_integrations))

/// With the Build Tools, which are Visual Studio without its editor.
struct VisualStudios {
  std::vector<VisualStudio> all;
  std::string installer;
  Strings sdks;  ///< The versions of the Windows SDK.
};
BOOST_DESCRIBE_STRUCT(VisualStudios, (), (all, installer, sdks))

}  // namespace doctor
