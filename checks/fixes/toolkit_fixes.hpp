#pragma once

#include <functional>

#include "checks/fixes/distribution.hpp"

namespace doctor::checks {

std::string toolkit_name(const Toolkit& toolkit);
/// The newest release that this driver fully supports and that compiles for its first GPU.
std::optional<Version> fitting_release(const DriverApi& driver);

/// Puts the toolkit's nvcc first on PATH, and points the variables that are set at it.
Fix use_toolkit(const Session& session, const Toolkit& toolkit);
/// One fix for each other installed toolkit whose version passes the test.
std::vector<Fix> use_other_toolkit(const Machine& machine, const Toolkits& toolkits,
                                   const std::function<bool(Version)>& fits);
/// With the system's packages, and without root.
std::vector<Fix> install_toolkit(const Machine& machine, std::optional<Version> release,
                                 const Strings& modules = {});
/// `component` as NVIDIA names it in every packaging: "nvcc", "cudart-dev", "nvrtc".
Fix install_component(const Machine& machine, const Toolkit& toolkit,
                      std::optional<Version> release, const std::string& component);

/// "g++ 12.2"
std::string compiler_name(const Compiler& compiler);
std::optional<int> newest_accepted(const Nvcc& nvcc, CompilerFamily family);
/// One fix for each installed compiler that nvcc should accept and that passes the test, the best
/// first.
std::vector<Fix> use_other_compiler(const Machine& machine, const Nvcc& nvcc,
                                    const HostCompiler& host, const OtherCompilers& others,
                                    const std::function<bool(const Compiler&)>& fits = {});
/// `versioned` where the distribution's default compiler would not do.
std::vector<Fix> install_compiler(const Machine& machine, const Nvcc& nvcc,
                                  const HostCompiler& host, bool versioned);
/// Adds the setting that chose the compiler to the subjects and the evidence.
void blame_compiler_setting(Finding& finding, const HostCompiler& host);

/// The line of a compiler's output that says what went wrong first.
std::string first_error(const ProgramResult& result);

}  // namespace doctor::checks
