#pragma once

#include "model/report.hpp"

namespace doctor::engine {

/// Each GPU that NVML or the driver lists, with its measurements and the worst that the findings
/// say of it.
std::vector<GpuResult> gpu_results(const Facts& facts, Level level,
                                   const std::vector<Finding>& findings,
                                   const std::vector<GpuId>& in_doubt);

}  // namespace doctor::engine
