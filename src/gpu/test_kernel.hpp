#pragma once

#include <string>

#include "gpu/driver.hpp"
#include "model/facts/test_kernel.hpp"

/// The test kernel, an element-wise multiply, in its three forms.
namespace doctor::gpu {

std::string test_kernel_ptx();
std::string test_kernel_source();
/// A whole program for nvcc. It takes a device's ordinal and speaks the workers' protocol.
std::string test_program_source();

/// Runs an image of the kernel in the current context and compares every result on the host. Throws
/// CallError.
void run_test_kernel(const Driver& driver, const std::string& image, KernelRun& run);

}  // namespace doctor::gpu
