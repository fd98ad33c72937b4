#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "util/deadline.hpp"
#include "util/text.hpp"

/// Sees to it that no path holds the doctor past its deadline. A file call can't be cancelled, so
/// each says what it waits for, and a thread of its own ends the doctor where one takes too long.
namespace doctor::os {

enum class Wait {
  call,    ///< For a file system, or for the other end of a FIFO.
  stream,  ///< For a person or a program, who may be slow for good reason.
  input,   ///< A file is open, and is being worked through.
};

/// Lasts as long as the wait. It leaves errno as it is.
class Waiting {
 public:
  explicit Waiting(const std::string& path, Wait kind = Wait::call);
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

 private:
  std::uint64_t number_ = 0;
};

/// For a thread that the doctor can walk away from: its waits end nothing.
void let_this_thread_hang();
bool this_thread_may_hang();
/// The paths that such threads have been waiting on for long.
Strings paths_that_hang();
/// Safe in a signal handler.
bool any_thread_waits();

struct TimeLimit {
  Milliseconds allowed;
  /// Past the deadline, a wait is given up once it has lasted so long.
  Milliseconds patience;
  /// Else only a `Wait::call` is ever given up.
  bool ends_slow_work = false;
};

struct Stall {
  std::string path;
  Wait kind;
  std::optional<int> exit_code_of_command;  ///< Once the user's own command has run.
};

/// `give_up` must end the process. While it runs, no other thread gets into or out of a wait.
void start_watchdog(const TimeLimit& limit, std::function<void(const Stall&)> give_up);
/// The user's own command has no deadline. The time starts anew when it has ended.
void pause_watchdog();
void resume_watchdog(int exit_code_of_command);

}  // namespace doctor::os
