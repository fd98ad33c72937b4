#pragma once

#include <sys/types.h>

#include <csignal>

/// The janitor is a forked child that holds a socket to the doctor. When the socket closes, which
/// even SIGKILL brings about, it kills the process groups and removes the paths that it was told
/// of.
namespace doctor::os::janitor {

/// Safe between fork and exec. False once the janitor has been dismissed: the child must then not
/// start.
bool watch_group(pid_t group, bool asks_first = false);
void forget_group(pid_t group);

/// For a forked doctor that may outlive this one: it no longer keeps the janitor waiting.
void leave();
/// Undoes what guard_lifetime did to signals and streams, for a program that is about to start.
void restore_inheritance();
/// From now on, a signal that ends the doctor ends it with this exit code. Those are unblocked.
void end_signals_with(int code);
/// The doctor will die of SIGINT in place of its exit. Only that makes a shell leave its script.
void end_by_interrupt();

/// While one lives, a signal waits: half of a file would otherwise be new, and half old.
class Writing {
 public:
  Writing();
  Writing(const Writing&) = delete;
  Writing& operator=(const Writing&) = delete;
  ~Writing();

 private:
  sigset_t mask_;
};
/// For whoever ends the doctor: waits a while for those, and lets no other write start.
void finish_writing();

}  // namespace doctor::os::janitor
