#pragma once

#include <optional>
#include <string>

#include "model/facts/toolkit.hpp"
#include "os/files.hpp"

/// Where the parts of a toolkit lie, in each way of installing one.
namespace doctor::probes {

/// Under Program Files.
inline constexpr std::string_view windows_toolkits = "NVIDIA GPU Computing Toolkit/CUDA/v*";

Strings include_folders_of(const os::Files&, const std::string& root);
Strings library_folders_of(const os::Files&, const std::string& root);
/// The first folder's path to the file that exists; empty where none does.
std::string first_existing(const os::Files&, const Strings& folders, const std::string& name);
std::optional<Version> version_of_headers(const os::Files&, const std::string& runtime_api_header);

/// The toolkit behind an nvcc, through links and wrapper scripts. None for a compiler cache that is
/// named nvcc.
std::optional<Toolkit> toolkit_behind(const os::Files&, const std::string& nvcc);

}  // namespace doctor::probes
