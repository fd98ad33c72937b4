#pragma once

#include <string>

#include "os/files.hpp"

namespace doctor::probes {

/// The CUDA libraries whose names are among the text of an ELF file that calls dlopen. That it
/// holds a name does not show that it needs the library.
Strings cuda_names_in(const os::Files& files, const std::string& path);

}  // namespace doctor::probes
