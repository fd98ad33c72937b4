#pragma once

#include "checks/python/python_facts.hpp"

namespace doctor::checks {

/// One fix that brings every library that the package lacks, or has too old a copy of.
Fix get_libraries(const PythonFacts& facts, const GpuPackage& package, const std::string& first);

}  // namespace doctor::checks
