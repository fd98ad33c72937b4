#pragma once

#include <sys/types.h>

#include <string>

/// The janitor is a forked child that holds a socket to the doctor. When the socket closes, which
/// even SIGKILL brings about, it kills the process groups and removes the paths that it was told
/// of.
namespace doctor::os::janitor {

/// Safe between fork and exec. False once the janitor has been dismissed: the child must then not
/// start.
bool watch_group(pid_t group);
void forget_group(pid_t group);
/// Returns a path in `folder` that nobody can have guessed, and that the janitor will remove.
std::string watched_path(const std::string& folder, const std::string& prefix);
/// Never returns once a signal is ending the doctor: children that the janitor killed are no
/// findings.
void halt_if_ending();

}  // namespace doctor::os::janitor
