#pragma once

#include <optional>
#include <vector>

#include "checks/python/python_facts.hpp"
#include "model/report.hpp"

namespace doctor::checks {

struct PackageAdvice {
  std::vector<Recommendation> recommendations;
  std::optional<Version> torch_cuda;  ///< Of the torch that is then installed.
};

/// The newest builds that fit the machine and each other. Where `share_environment`, they are for
/// one major version of CUDA if that can be. Where the interpreter is not `base_python`, it is that
/// of a .venv which the commands create.
PackageAdvice advise_on_packages(const PythonFacts& facts, const Strings& targets,
                                 bool share_environment, const std::string& base_python);

std::string python_of_venv(const Machine& machine, const std::string& folder);

}  // namespace doctor::checks
