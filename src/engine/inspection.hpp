#pragma once

#include "model/report.hpp"
#include "probes/binary_files.hpp"

namespace doctor::engine {

/// What the files are to run on.
struct TargetGpus {
  std::vector<int> sms;
  std::optional<Version> driver;
  bool this_machine =
      true;  ///< False with --arch: what this machine lacks is then no fault of the file.
};

/// Pure. `facts` holds the platform and the session, which the fixes must fit.
Report judge_files(const std::vector<probes::Examined>& files, const TargetGpus& targets,
                   const Facts& facts);

}  // namespace doctor::engine
