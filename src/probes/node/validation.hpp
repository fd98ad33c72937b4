#pragma once

#include "probes/probes.hpp"

/// `validate` uses these in place of the probes of the same facts: it always asks NVML and the
/// kernel log, and it leaves a busy GPU alone.
namespace doctor::probes {

Observed<GpuStatus> node_status(const Context& context, const DriverLibrary& library,
                                const SearchPaths& paths,
                                const Observed<KernelModule>& module_before,
                                const Observed<DeviceNodes>& nodes_before);
Observed<KernelLog> node_log(const Context& context);
Observed<PtxRuns> idle_gpu_runs(const Context& context, const Request& request,
                                const DriverApi& driver, const Observed<GpuStatus>& status);
Observed<StressRuns> stress_runs(const Context& context, const Request& request,
                                 const DriverApi& driver, const PtxRuns& first,
                                 const DriverLibrary& library);

}  // namespace doctor::probes
