#pragma once

#include <optional>
#include <string>
#include <vector>

#include "knowledge/builds.hpp"
#include "model/facts/python.hpp"
#include "model/finding.hpp"

/// What one package could be after a fix.
namespace doctor::checks {

struct Candidate {
  std::string name;
  std::string version;
  std::optional<Version> cuda;
  std::vector<Requirement> needs;
  std::vector<Version> torch_cuda;        ///< Where it has a library for each of these.
  std::optional<knowledge::Build> build;  ///< None for the one that is installed.
  bool from_torch_index = false;
  bool links_torch = false;
  bool names_its_torch = false;  ///< Its needs say which releases of torch it works with.
  bool keeps_release = false;    ///< It has the installed major and minor version.
  bool is_loose = false;         ///< Whatever release the installer finds.
};

struct CandidateTerms {
  knowledge::InstallTarget target;
  std::optional<int> cuda_major;  ///< Preferred.
};

Candidate as_installed(const Distribution& distribution, const PythonPackages& installed);
/// The builds that fit the target, the best first.
std::vector<Candidate> new_candidates(const std::string& package, PackageWish::Kind kind,
                                      const PythonPackages& installed, const CandidateTerms& terms);
bool is_in_table(const Distribution& distribution);

}  // namespace doctor::checks
