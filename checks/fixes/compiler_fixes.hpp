#pragma once

#include <functional>

#include "checks/fixes/toolkit_fixes.hpp"

namespace doctor::checks {

/// "g++ 12.2"
std::string compiler_name(const Compiler& compiler);
std::optional<int> newest_accepted(const Nvcc& nvcc, CompilerFamily family);
/// One fix for each installed compiler that nvcc should accept and that passes the test, the best
/// first.
std::vector<Fix> use_other_compiler(const CompilerFacts& facts,
                                    const std::function<bool(const Compiler&)>& fits = {});
/// `versioned` where the distribution's default compiler would not do.
std::vector<Fix> install_compiler(const CompilerFacts& facts, bool versioned);
/// Adds the setting that chose the compiler to the subjects and the evidence.
void blame_compiler_setting(Finding& finding, const HostCompiler& host);

}  // namespace doctor::checks
