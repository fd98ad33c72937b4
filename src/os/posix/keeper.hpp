#pragma once

#include <sys/signalfd.h>

#include <csignal>

#include "os/foreground.hpp"
#include "os/posix/descriptor.hpp"

/// The keeper is the command's parent: a forked doctor that passes its output on and watches it.
/// It stays as long as any child of the command, which may be longer than the doctor. The doctor
/// sends it the signals that it gets, one byte each. The keeper answers with these, in this order.
namespace doctor::os::keeper {

struct Started {
  pid_t command = -1;
  int error = 0;  ///< From fork or exec.
};

struct Ended {
  int wait_status = 0;
  bool by_ctrl_c = false;  ///< It died of a SIGINT that whoever started the doctor got too.
};

/// The two texts follow it.
struct Seen {
  bool reader_left = false;
  bool line_is_open = false;
  std::size_t output_bytes = 0;
  std::size_t watched_bytes = 0;
};

struct Job {
  const Strings& arguments;
  Watcher& watcher;
  pid_t known_to_caller;     ///< The process that a shell sees stop and go on.
  bool caller_shares_group;  ///< Whoever started the doctor is in its process group.
  sigset_t first_mask;       ///< The signals that were blocked when the doctor started.
};

/// Those that the doctor passes on. The caller of `keep` has blocked them.
sigset_t passed_signals();
/// The next signal of a non-blocking signalfd. Its number is 0 where there is none.
signalfd_siginfo next_signal(const Descriptor& signals);
[[noreturn]] void keep(const Job& job, const Descriptor& doctor);

}  // namespace doctor::os::keeper
