#pragma once

#include "checks/facts.hpp"
#include "model/verdict.hpp"

/// The compiler checks' rules for Windows, where nvcc takes Microsoft's compiler and no other.
namespace doctor::checks {

Verdict msvc_supported(const CompilerFacts& facts);

/// An installed 64-bit compiler that the toolkit accepts, and else how to install one.
std::vector<Fix> get_msvc(const CompilerFacts& facts);
/// The fault of a machine whose Visual Studio can build only for another CPU.
std::optional<Finding> no_msvc_for_this_cpu(const CompilerFacts& facts);

}  // namespace doctor::checks
