#pragma once

#include <map>
#include <string>

#include "os/process.hpp"

/// Runs the user's own command, as if the doctor did not stand in front of it.
namespace doctor::os {

inline constexpr std::size_t kept_output_bytes = 12U << 10;
inline constexpr int exit_cannot_run = 126;
inline constexpr int exit_not_found = 127;

/// Looks at the command from outside. On Linux it does so in a process of its own, which stays as
/// long as any child of the command. So only what `finish` returns comes back to the doctor.
class Watcher {
 public:
  virtual ~Watcher() = default;
  /// For the command, besides the doctor's own.
  virtual const std::map<std::string, std::string>& variables() const = 0;
  /// Whether those make each of its processes open one more file.
  virtual bool opens_file_in_command() const = 0;
  /// The command's processes are the descendants of the one that calls this.
  virtual void look() = 0;
  /// `looked_often`: no long time passed between two looks.
  virtual std::string finish(bool looked_often) = 0;
  /// Called after `finish`, and again for as long as children of the command live.
  virtual void clean_up() = 0;
};

struct ForegroundEnd {
  Exit exit;
  std::string start_error;    ///< Why it could not be started.
  bool interrupted = false;   ///< Someone told it to stop, or stopped reading its output.
  std::string output;         ///< The end of standard output, then that of standard error.
  bool line_is_open = false;  ///< Standard error does not end with a line break.
  std::string watched;        ///< What the watcher's `finish` returned.

  /// As a shell gives it.
  int exit_code() const { return exit.signal != 0 ? 128 + exit.signal : exit.code; }
};

/// The command is searched for on PATH, and keeps the doctor's streams, signals and environment.
/// Call it before any thread exists. From then on, a signal that ends the doctor ends it with the
/// command's exit code.
ForegroundEnd run_in_foreground(const Strings& arguments, Watcher& watcher);

/// What standard input held from its start, where it is a file of at most 64 MB. Empty for
/// a terminal or a device. None for a pipe, which can't be read again.
std::optional<std::string> input_to_repeat();

}  // namespace doctor::os
