#pragma once

#include <sys/types.h>

#include <array>

#include "os/process.hpp"

namespace doctor::os {

/// The list that exec takes.
std::vector<char*> pointers_to(Strings& strings);

/// Starts the command in a new session, on these standard streams. Returns -1 where no process
/// could be made.
pid_t spawn(const Command& command, const std::array<int, 3>& streams);

}  // namespace doctor::os
