#pragma once

#include <string>
#include <vector>

#include "checks/python/python_facts.hpp"

/// What a package's metadata requires of NVIDIA's wheels.
namespace doctor::checks {

struct UnmetRequirement {
  std::string user;  ///< The distribution that has it.
  Requirement requirement;
  const Distribution* installed = nullptr;

  bool is_too_old() const;
  /// "torch requires nvidia-nccl-cu12==2.27.3, and 2.21.5 is installed"
  std::string in_words() const;
};

std::vector<UnmetRequirement> unmet_requirements(const PythonFacts& facts,
                                                 const GpuPackage& package);
Fix restore_requirements(const PythonFacts& facts, const std::vector<UnmetRequirement>& unmet);
/// Adds the wheels to the finding's evidence, and those of a wrong version to its subjects.
void blame_requirements(Finding& finding, const std::vector<UnmetRequirement>& unmet);
/// For a package whose libraries show no fault.
Verdict judge_requirements(const PythonFacts& facts, const GpuPackage& package);

}  // namespace doctor::checks
