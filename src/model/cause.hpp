#pragma once

#include "util/reflect.hpp"

namespace doctor {

// In the order to fix them: a fault further up can hide or bring about one further down.
enum class Cause {
  driver_stub_loaded,
  gpu_hardware_fault,
  nouveau_loaded,
  driver_not_installed,
  kernel_module_rejected,
  kernel_module_not_loaded,
  container_no_gpu,
  container_lost_gpu,
  driver_library_missing,
  driver_kernel_mismatch,
  forward_compat_unsupported,
  device_permission_denied,
  uvm_unavailable,
  fabric_manager_down,
  address_space_limited,
  devices_hidden,
  driver_hang,
  driver_crash,
  device_busy,
  ptx_jit_unavailable,
  driver_too_old,
  driver_symbol_missing,
  driver_error_unknown,
  gpu_degraded,
  bitness_mismatch,
  cuda_home_invalid,
  nvcc_not_found,
  temp_dir_unusable,
  toolkit_incomplete,
  toolkit_mixed,
  host_compiler_missing,
  host_compiler_unsupported,
  host_libc_unsupported,
  arch_unsupported_by_toolkit,
  driver_link_library_missing,
  compile_failed,
  framework_packages_conflict,
  framework_cpu_build,
  python_binding_mismatch,
  python_module_missing,
  library_not_found,
  library_version_conflict,
  cxx_abi_mismatch,
  no_kernel_image,
  ptx_too_new,
  framework_toolkit_mismatch,
  stale_cache,
  init_before_fork,
  context_misuse,
  kernel_name_mangled,
  invalid_copy_argument,
  build_config_wrong,
  shared_memory_too_small,
  no_gpu
};
BOOST_DESCRIBE_ENUM_BEGIN(Cause)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_stub_loaded)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, gpu_hardware_fault)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, nouveau_loaded)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_not_installed)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, kernel_module_rejected)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, kernel_module_not_loaded)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, container_no_gpu)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, container_lost_gpu)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_library_missing)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_kernel_mismatch)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, forward_compat_unsupported)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, device_permission_denied)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, uvm_unavailable)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, fabric_manager_down)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, address_space_limited)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, devices_hidden)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_hang)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_crash)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, device_busy)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, ptx_jit_unavailable)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_too_old)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_symbol_missing)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_error_unknown)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, gpu_degraded)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, bitness_mismatch)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, cuda_home_invalid)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, nvcc_not_found)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, temp_dir_unusable)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, toolkit_incomplete)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, toolkit_mixed)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, host_compiler_missing)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, host_compiler_unsupported)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, host_libc_unsupported)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, arch_unsupported_by_toolkit)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, driver_link_library_missing)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, compile_failed)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, framework_packages_conflict)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, framework_cpu_build)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, python_binding_mismatch)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, python_module_missing)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, library_not_found)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, library_version_conflict)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, cxx_abi_mismatch)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, no_kernel_image)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, ptx_too_new)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, framework_toolkit_mismatch)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, stale_cache)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, init_before_fork)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, context_misuse)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, kernel_name_mangled)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, invalid_copy_argument)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, build_config_wrong)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, shared_memory_too_small)
BOOST_DESCRIBE_ENUM_ENTRY(Cause, no_gpu)
BOOST_DESCRIBE_ENUM_END(Cause)

}  // namespace doctor
