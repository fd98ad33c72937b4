#pragma once

#include "checks/facts.hpp"
#include "checks/python/python_facts.hpp"
#include "model/verdict.hpp"

/// Each is defined in the file that its check's id names: driver.init in driver/init.cpp,
/// kernel.run-* in kernel/run.cpp.
namespace doctor::checks {

Verdict gpu_present(const DriverFacts& facts, const DriverApi& driver);
Verdict driver_library(const DriverFacts& facts, const DriverLibrary& library,
                       const DriverApi& driver);
Verdict driver_init(const DriverFacts& facts, const DriverApi& driver);
Verdict driver_toolkit_match(const DriverFacts& facts, const DriverApi& driver, const Nvcc& nvcc,
                             const Toolkits& toolkits);
Verdict device_attributes(const DriverApi& driver, const Observed<DeclaredAttributes>& declared);
Verdict compiler_supported(const CompilerFacts& facts, const Nvcc& nvcc, const HostCompiler& host);
Verdict compiler_bitness(const CompilerFacts& facts, const Nvcc& nvcc, const HostCompiler& host,
                         const Observed<DriverLibrary>& library);
Verdict toolkit_nvcc_on_path(const Machine& machine, const Toolkits& toolkits,
                             const Observed<DriverApi>& driver);
Verdict kernel_compile_nvrtc(const Machine& machine, const NvrtcBuild& build,
                             const Observed<Nvcc>& nvcc);
Verdict kernel_compile_nvcc(const NvccBuild& build);
Verdict kernel_run_ptx(const DriverApi& driver, const PtxRuns& runs);
Verdict kernel_run_nvrtc(const DriverApi& driver, const NvrtcRuns& runs);
Verdict kernel_run_nvcc(const DriverApi& driver, const NvccRuns& runs);

Verdict module_loaded(const DriverFacts& facts, const KernelModule& module,
                      const Observed<KernelLog>& log);
Verdict module_version_match(const DriverFacts& facts, const DriverApi& driver,
                             const Observed<KernelLog>& log);
Verdict module_device_nodes(const DriverFacts& facts, const DeviceNodes& nodes,
                            const DriverApi& driver, const Observed<PtxRuns>& runs);
Verdict module_fabric_manager(const DriverFacts& facts, const DriverApi& driver,
                              const Observed<PtxRuns>& runs);
Verdict container_gpu_access(const DriverFacts& facts, const Platform& platform,
                             const DriverApi& driver);
Verdict container_shared_memory(const Platform& platform, const SharedMemory& memory);
Verdict device_available(const DriverFacts& facts, const DriverApi& driver,
                         const Observed<PtxRuns>& runs, const Observed<GpuStatus>& status);
Verdict device_driver_model(const DriverApi& driver, const DisplayAdapters& adapters);
Verdict health_faults(const DriverFacts& facts, const Observed<PtxRuns>& runs,
                      const Observed<KernelLog>& log, const Observed<GpuStatus>& status);
Verdict environment_visible_devices(const DriverFacts& facts, const Session& session,
                                    const DriverApi& driver);
Verdict environment_limits(const Session& session, const DriverApi& driver,
                           const Observed<PtxRuns>& runs);
Verdict environment_ptx_jit(const DriverFacts& facts, const Session& session, const PtxRuns& runs);
Verdict environment_search_paths(const Session& session, const SearchPaths& paths);
Verdict environment_temp_dir(const Machine& machine, const TempFolder& temp,
                             const Observed<NvccBuild>& build);
Verdict environment_cuda_home(const Toolkits& toolkits);
Verdict toolkit_complete(const Machine& machine, const Nvcc& nvcc, const Toolkits& toolkits,
                         const Observed<NvccBuild>& build);
Verdict toolkit_consistent(const Machine& machine, const Nvcc& nvcc,
                           const Observed<NvccBuild>& build);
Verdict toolkit_architectures(const Machine& machine, const Nvcc& nvcc, const Toolkits& toolkits,
                              const Observed<DriverApi>& driver);
Verdict toolkit_msbuild(const Machine& machine, const Nvcc& nvcc, const VisualStudios& studios);
Verdict compiler_libc(const Machine& machine, const Nvcc& nvcc, const Toolkits& toolkits,
                      const HostCompiler& host, const NvccBuild& build,
                      const Observed<OtherCompilers>& others);
Verdict libraries_link_driver(const Machine& machine, const Nvcc& nvcc, const DriverLink& link);

Verdict python_interpreter(const Machine& machine, const Request& request,
                           const Interpreter& python);
Verdict python_packages(const PythonFacts& facts, const Interpreter& python,
                        const PythonPackages& packages);
Verdict python_bindings(const PythonFacts& facts, const Interpreter& python,
                        const PythonPackages& packages);
Verdict python_libraries(const PythonFacts& facts, const PythonPackages& packages);
Verdict python_gpu_support(const PythonFacts& facts, const PythonPackages& packages,
                           const DriverApi& driver);
Verdict python_toolkit(const PythonFacts& facts, const PythonPackages& packages,
                       const Toolkits& toolkits);
Verdict python_import(const PythonFacts& facts, const PythonPackages& packages,
                      const PythonImports& imports);

}  // namespace doctor::checks
