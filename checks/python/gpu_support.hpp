#pragma once

#include "checks/python/python_facts.hpp"

namespace doctor::checks {

/// Whether this driver and these GPUs can run the package's build. It needs a driver.
Verdict judge_package_support(const PythonFacts& facts, const GpuPackage& package);

}  // namespace doctor::checks
