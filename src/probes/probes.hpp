#pragma once

#include "model/facts/all.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

// machine/
Observed<Platform> platform(const Context& context);
Observed<Session> session(const Context& context);
Observed<SearchPaths> search_paths(const Context& context);
Observed<TempFolder> temp_folder(const Context& context);
Observed<SharedMemory> shared_memory(const Context& context);

// kernel/
Observed<PciBus> pci_bus(const Context& context);
Observed<KernelModule> kernel_module(const Context& context);
Observed<DeviceNodes> device_nodes(const Context& context);
Observed<KernelLog> kernel_log(const Context& context, const Eventually<PtxRuns>& runs);
Observed<DriverInstall> driver_install(const Context& context, const Platform& platform,
                                       const SearchPaths& paths, const Observed<PciBus>& bus,
                                       const Eventually<DriverApi>& driver);

// driver/
Observed<DriverLibrary> driver_library(const Context& context, const Platform& platform);
Observed<DriverApi> driver_api(const Context& context, const DriverLibrary& library,
                               const SearchPaths& paths,
                               const Observed<KernelModule>& module_before,
                               const Observed<DeviceNodes>& nodes_before);
Observed<GpuStatus> gpu_status(const Context& context, const DriverLibrary& library,
                               const SearchPaths& paths, const DriverApi& driver,
                               const Observed<PtxRuns>& runs);

// toolkit/
Observed<Toolkits> toolkits(const Context& context, const Request& request, const Session& session);
Observed<Nvcc> nvcc(const Context& context, const Request& request, const Platform& platform,
                    const Toolkits& toolkits, const SearchPaths& paths, const TempFolder& temp);
Observed<DeclaredAttributes> declared_attributes(const Context& context, const Toolkits& toolkits);
Observed<HostCompiler> host_compiler(const Context& context, const Request& request,
                                     const Nvcc& nvcc, const SearchPaths& paths,
                                     const TempFolder& temp);
Observed<OtherCompilers> other_compilers(const Context& context, const Session& session,
                                         const Nvcc& nvcc, const NvccBuild& build,
                                         const SearchPaths& paths, const TempFolder& temp);
Observed<DriverLink> driver_link(const Context& context, const HostCompiler& compiler,
                                 const SearchPaths& paths, const TempFolder& temp);

// windows/
Observed<DisplayAdapters> display_adapters(const Context& context);
Observed<PciBus> windows_pci_bus(const Context& context, const DisplayAdapters& adapters);
Observed<DriverLibrary> windows_driver_library(const Context& context, const Platform& platform,
                                               const Observed<DisplayAdapters>& adapters);
Observed<VisualStudios> visual_studios(const Context& context, const SearchPaths& paths);
Observed<HostCompiler> windows_host_compiler(const Context& context, const Request& request,
                                             const Nvcc& nvcc, const SearchPaths& paths,
                                             const TempFolder& temp);
Observed<OtherCompilers> windows_other_compilers(const Context& context, const Platform& platform,
                                                 const VisualStudios& studios,
                                                 const NvccBuild& build, const SearchPaths& paths,
                                                 const TempFolder& temp);

// test_kernel/
Observed<NvrtcBuild> nvrtc_build(const Context& context, const Platform& platform,
                                 const Observed<Nvcc>& nvcc, const SearchPaths& paths,
                                 const Eventually<DriverApi>& driver);
Observed<NvccBuild> nvcc_build(const Context& context, const Request& request, const Nvcc& nvcc,
                               const SearchPaths& paths, const TempFolder& temp,
                               const Eventually<DriverApi>& driver);
Observed<PtxRuns> ptx_runs(const Context& context, const DriverApi& driver);
Observed<NvrtcRuns> nvrtc_runs(const Context& context, const DriverApi& driver,
                               const PtxRuns& first, const Observed<NvrtcBuild>& build);
Observed<NvccRuns> nvcc_runs(const Context& context, const DriverApi& driver, const PtxRuns& first,
                             const NvccBuild& build, const SearchPaths& paths);

// python/
Observed<Interpreter> interpreter(const Context& context, const Request& request,
                                  const SearchPaths& paths);
Observed<PythonPackages> python_packages(const Context& context, const Platform& platform,
                                         const Interpreter& python,
                                         const Observed<Toolkits>& toolkits);
Observed<PythonImports> python_imports(const Context& context, const Request& request,
                                       const Interpreter& python, const PythonPackages& packages,
                                       const SearchPaths& paths, const TempFolder& temp,
                                       const Observed<DriverApi>& driver,
                                       const Observed<PtxRuns>& runs);

}  // namespace doctor::probes
