#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "gpu/driver.hpp"
#include "util/version.hpp"

namespace doctor::gpu {

/// The slice of nvrtc.h that the doctor uses.
struct Nvrtc : Table {
  using Table::Table;

  EntryPoint<int*, int*> get_version{binding, "nvrtcVersion"};
  EntryPoint<int*> count_targets{binding, "nvrtcGetNumSupportedArchs"};
  EntryPoint<int*> list_targets{binding, "nvrtcGetSupportedArchs"};
  EntryPoint<Handle*, const char*, const char*, int, const char* const*, const char* const*> create{
      binding, "nvrtcCreateProgram"};
  EntryPoint<Handle*> destroy{binding, "nvrtcDestroyProgram"};
  EntryPoint<Handle, int, const char* const*> compile_program{binding, "nvrtcCompileProgram"};
  EntryPoint<Handle, std::size_t*> log_size{binding, "nvrtcGetProgramLogSize"};
  EntryPoint<Handle, char*> get_log{binding, "nvrtcGetProgramLog"};
  EntryPoint<Handle, std::size_t*> cubin_size{binding, "nvrtcGetCUBINSize"};
  EntryPoint<Handle, char*> get_cubin{binding, "nvrtcGetCUBIN"};
  EntryPoint<Handle, std::size_t*> ptx_size{binding, "nvrtcGetPTXSize"};
  EntryPoint<Handle, char*> get_ptx{binding, "nvrtcGetPTX"};

  Version version() const;
  /// Empty before CUDA 11.2, which can't list them.
  std::vector<int> targets() const;
  /// A cubin; PTX before CUDA 11.1, which can't make one. `log` is filled even where this throws
  /// CallError.
  std::string compile(const std::string& source, int sm, std::string& log) const;
};

}  // namespace doctor::gpu
