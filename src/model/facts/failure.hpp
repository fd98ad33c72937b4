#pragma once

#include <cstdint>
#include <string>

#include "util/reflect.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(Ending, error, not_exported, crashed, timed_out)

/// A call into the driver, NVML or NVRTC that did not succeed.
struct CallFailure {
  Keyword call;  ///< Empty where the worker was between calls.
  Ending ending = Ending::error;
  int code = 0;
  std::string detail;  ///< The library's own words, or how the process died.
  std::int64_t elapsed_ms = 0;
  std::int64_t deadline_ms = 0;

  bool returned(int error) const { return ending == Ending::error && code == error; }
  /// A call that merely started late proves nothing.
  bool hung() const {
    return ending == Ending::timed_out && !call.empty() && 2 * elapsed_ms > deadline_ms;
  }
};
BOOST_DESCRIBE_STRUCT(CallFailure, (), (call, ending, code, detail, elapsed_ms, deadline_ms))

/// How another program ended.
struct ProgramResult {
  std::string command;
  bool succeeded = false;
  bool timed_out = false;
  std::string ending;  ///< "exit code 1", "signal 11 (Segmentation fault)"
  std::string output;

  bool failed() const { return !succeeded && !timed_out; }
};
BOOST_DESCRIBE_STRUCT(ProgramResult, (), (command, succeeded, timed_out, ending, output))

}  // namespace doctor
