#pragma once

#include <sys/types.h>
#include <termios.h>

#include <atomic>
#include <future>
#include <mutex>
#include <string>
#include <thread>

#include "os/posix/descriptor.hpp"

namespace doctor::os {

/// Lets the doctor see the end of what a command writes to one stream. A file stays the command's
/// own, and is read afterwards. A terminal is stood in for by another terminal, and a pipe by a
/// pipe. Where that can't be set up, the command keeps the stream and the doctor sees nothing.
class Relay {
 public:
  explicit Relay(int stream);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  /// What the command gets in place of the stream.
  int end_for_command() const { return command_end_ ? command_end_.get() : stream_; }
  /// Call once the command has its end.
  void start();
  /// False where the stream is no terminal.
  bool copy_window_size() const;
  /// Call once the command has ended. Waits until all that it wrote is passed on. What its children
  /// write later is still passed on.
  std::string last_output();
  bool reader_left() const { return reader_left_; }

 private:
  void stand_in_for_terminal();
  void stand_in_for_pipe();
  void pass_on();
  /// How many bytes it passed on. Closes the source where either side has ended.
  std::size_t pass_on_some();
  void follow_terminal_mode();
  void pass_on_keys() const;
  std::string end_of_file() const;

  int stream_;
  Descriptor file_;
  off_t file_start_ = 0;

  Descriptor source_;
  Descriptor command_end_;
  Descriptor destination_;
  Descriptor command_ended_;
  std::thread thread_;
  std::string buffer_;
  std::string tail_;
  std::promise<std::string> last_output_;
  std::atomic<bool> reader_left_ = false;

  mutable std::mutex terminal_mutex_;
  Descriptor terminal_;  ///< The source again, for the thread that does not own it.
  Descriptor openings_;  ///< Readable once someone has opened the stand-in by its name.
  termios real_mode_{};
  termios first_mode_{};
  termios present_mode_{};
};

}  // namespace doctor::os
