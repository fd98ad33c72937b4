#pragma once

#include <sys/types.h>

/// The janitor is a forked child that holds a socket to the doctor. When the socket closes, which
/// even SIGKILL brings about, it kills the process groups and removes the paths that it was told
/// of.
namespace doctor::os::janitor {

/// Safe between fork and exec. False once the janitor has been dismissed: the child must then not
/// start.
bool watch_group(pid_t group);
void forget_group(pid_t group);

}  // namespace doctor::os::janitor
