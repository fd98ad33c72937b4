#pragma once

#include "model/facts/library.hpp"
#include "os/files.hpp"

namespace doctor::probes {

/// Marks a libcuda that is a stub, or a forward-compatibility copy.
void classify_driver_file(const os::Files& files, LibraryFile& file);

}  // namespace doctor::probes
