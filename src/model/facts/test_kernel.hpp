#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/facts/failure.hpp"
#include "util/version.hpp"

namespace doctor {

struct NvrtcBuild {
  std::string library;
  std::optional<Version> version;
  std::vector<int> targets;
  std::optional<CallFailure> failure;
  std::string log;

  std::map<int, std::string> images;  ///< By target.
};
BOOST_DESCRIBE_STRUCT(NvrtcBuild, (), (library, version, targets, failure, log))

struct NvccBuild {
  std::vector<int> targets;
  ProgramResult result;

  std::string executable;
  std::string settings;  ///< All that decides the outcome: a trial with the same settings need not
                         ///< build again.
};
BOOST_DESCRIBE_STRUCT(NvccBuild, (), (targets, result))

/// CMake's `enable_language(CUDA)`.
struct CmakeBuild {
  ProgramResult result;
};
BOOST_DESCRIBE_STRUCT(CmakeBuild, (), (result))

struct KernelRun {
  int device = 0;
  bool has_code = true;  ///< False where the compiler could not target this GPU.
  std::optional<CallFailure> failure;
  int elements = 0;
  int wrong = 0;
  int first_wrong = 0;

  bool right() const { return has_code && !failure && wrong == 0 && elements > 0; }
};
BOOST_DESCRIBE_STRUCT(KernelRun, (), (device, has_code, failure, elements, wrong, first_wrong))

struct KernelRuns {
  std::vector<KernelRun> runs;
};
BOOST_DESCRIBE_STRUCT(KernelRuns, (), (runs))

struct PtxRuns : KernelRuns {};
BOOST_DESCRIBE_STRUCT(PtxRuns, (KernelRuns), ())
struct NvrtcRuns : KernelRuns {};
BOOST_DESCRIBE_STRUCT(NvrtcRuns, (KernelRuns), ())
struct NvccRuns : KernelRuns {};
BOOST_DESCRIBE_STRUCT(NvccRuns, (KernelRuns), ())

}  // namespace doctor
