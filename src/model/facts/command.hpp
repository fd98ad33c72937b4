#pragma once

#include <string>
#include <vector>

#include "model/facts/library.hpp"
#include "util/text.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(GpuUse, yes, no, unknown)

struct LoadedLibrary {
  LibraryFile file;
  std::string named_by;  ///< The file whose RPATH or RUNPATH leads to it.
};
BOOST_DESCRIBE_STRUCT(LoadedLibrary, (), (file, named_by))

/// The CUDA libraries that one process had loaded together.
struct LoadedTogether {
  std::vector<LoadedLibrary> libraries;
};
BOOST_DESCRIBE_STRUCT(LoadedTogether, (), (libraries))

/// What `run` saw of the user's command.
struct WatchedCommand {
  std::string line;  ///< Only the program, as the user's shell takes it.
  int exit_code = 0;
  std::string ending;
  bool crashed = false;
  std::string start_error;
  bool interrupted = false;
  std::string output;  ///< Its end. Not kept where the command did well.
  bool line_is_open = false;

  bool libraries_known = false;
  Strings libraries;
  std::vector<LoadedTogether> processes;
  Keywords packages;   ///< The GPU packages that it loaded.
  std::string python;  ///< The interpreter that loaded them.
  bool ran_nvcc = false;
  std::string driver_log;
  std::string nccl_log;
  GpuUse used_gpu = GpuUse::unknown;
  bool started_driver = false;

  bool input_repeats = true;  ///< False where a retry gets no input, though the command may have.

  bool failed() const { return exit_code != 0; }
};
BOOST_DESCRIBE_STRUCT(WatchedCommand, (),
                      (line, exit_code, ending, crashed, start_error, interrupted, output,
                       libraries_known, libraries, processes, packages, python, ran_nvcc,
                       driver_log, nccl_log, used_gpu, started_driver, input_repeats))

}  // namespace doctor
