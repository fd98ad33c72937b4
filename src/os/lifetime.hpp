#pragma once

#include <functional>
#include <string>
#include <thread>

#include "util/observed.hpp"
#include "util/text.hpp"

/// Sees to it that the doctor leaves no process and no file behind, however it ends.
namespace doctor::os {

/// Call first in main, before any thread exists. `words` is the command line.
void guard_lifetime(const Strings& words);
/// A thread that gets no signal. It is not joinable where none can be started.
std::thread side_thread(std::function<void()> work);
/// Whether a standard stream was closed when the doctor started.
bool started_with_closed_stream();

/// A new private folder in `parent`, removed when the doctor ends.
Observed<std::string> make_scratch_folder(const std::string& parent);
/// For one that is no longer needed.
void remove_scratch_folder(const std::string& folder);

void remove_at_exit(const std::string& path);
/// The same for every file whose path starts so.
void remove_all_at_exit(const std::string& prefix);
/// Returns a path in `folder` that nobody can have guessed, and that is removed at the end.
std::string watched_path(const std::string& folder, const std::string& prefix);
/// Never returns once a signal is ending the doctor: children killed by that are no findings.
void halt_if_ending();

/// Raises the limit on open files as far as it goes, since each child takes three.
void allow_many_children();

/// From now on the first Ctrl-C only makes `interrupted` true; a second ends the doctor.
void defer_interrupt();
bool interrupted();
/// For the handler of Ctrl-C, in which it is safe: whether the doctor goes on.
bool absorb_interrupt();

/// Cleans up and ends the process at once: a thread may be stuck in a file system that does not
/// answer.
[[noreturn]] void exit_now(int code);
/// The same, from any thread and in time, even if `last_words` can't be written. On Linux,
/// `command` then runs in the doctor's place: it is the end of the command line, or empty.
[[noreturn]] void end_early(int code, const Strings& command,
                            const std::function<void()>& last_words);

}  // namespace doctor::os
