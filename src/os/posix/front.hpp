#pragma once

#include <sys/types.h>

#include <optional>

#include "util/text.hpp"

/// The process that the caller started is only a front, and the doctor is its child. A thread that
/// waits for a FUSE server can't be killed, and nobody can reap its process. So the front touches
/// no file. It passes signals to the doctor, one byte each, and ends as the doctor says.
namespace doctor::os::front {

/// Forks, and returns in the child. Where that fails, the doctor goes on without a front.
void start(const Strings& words);
bool exists();
/// The process that the caller knows, and the caller.
pid_t own_id();
pid_t caller_id();

/// A thread calls `handle` for each signal that has a handler, and sends the others to the doctor.
void listen(void (*handle)(int signal));
/// Ends that thread. The caller then takes the signals with the next three.
void stop_listening();
int descriptor();
/// Waits for one. None after the last that `ask_for_last_signals` has asked for.
std::optional<int> next_signal();
void ask_for_last_signals();

struct Ending {
  int code = 0;
  int signal = 0;
  /// In place of ending, the front becomes the command in so many of the last words.
  std::size_t command_words = 0;
  /// How long the front waits for the doctor's own end.
  int patience_ms = 0;
};
/// Safe in a signal handler, as is the next.
void announce(const Ending& ending);
/// So that whoever reads the caller's pipes need not wait for a thread that the kernel holds.
void close_callers_descriptors();

}  // namespace doctor::os::front
