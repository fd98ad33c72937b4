#pragma once

#include <string>

#include "probes/python/site.hpp"

namespace doctor::probes {

/// Reads one .dist-info or .egg-info folder, and the headers of the binaries that it stands for.
InstalledPackage read_distribution(const os::Files& files, const Interpreter& python,
                                   const std::string& info_folder, const Distribution& named);

}  // namespace doctor::probes
