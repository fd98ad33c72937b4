#pragma once

#include <vector>

#include "knowledge/packages.hpp"
#include "probes/python/site.hpp"

namespace doctor::probes {

/// Those that bear on the GPU, or require one that does. A report holds no others.
std::vector<Distribution> distributions_to_record(const Site& site, const PythonPackages& packages,
                                                  knowledge::PackageFiles known);

}  // namespace doctor::probes
