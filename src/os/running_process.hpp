#pragma once

#include <memory>
#include <optional>
#include <string>

#include "os/process.hpp"
#include "os/streams.hpp"

namespace doctor::os {

/// What each operating system gives Child. No call blocks for longer than it is told to.
class RunningProcess {
 public:
  static constexpr std::size_t longest_line = 8U << 20;
  static constexpr std::size_t errors_limit = 64U << 10;
  static constexpr int cannot_start = 127;
  static constexpr Milliseconds patience_after_kill{150};

  /// Throws std::system_error where the system is out of processes or pipes.
  static std::unique_ptr<RunningProcess> start(const Command& command);
  virtual ~RunningProcess() = default;

  /// How many of the bytes the child's input took; none once that is closed.
  virtual std::optional<std::size_t> write(std::string_view bytes) = 0;
  virtual void close_input() = 0;
  /// Adds what comes within the time to `unread` and `errors`. False where nothing did.
  virtual bool pump(Milliseconds wait) = 0;
  virtual bool output_open() const = 0;
  virtual bool errors_open() const = 0;
  virtual void close_output() = 0;
  virtual std::optional<Exit> peek_exit() const = 0;
  /// Kills the child and all that it started.
  virtual void kill_and_reap() = 0;

  std::string unread;
  std::string errors;
  std::size_t errors_dropped = 0;
  bool keep_end = false;

 protected:
  void keep(Stream stream, std::string_view bytes);
};

/// The parent's ends of the three pipes, as a Descriptor or a Handle each.
template <class End>
class PipedProcess : public RunningProcess {
 public:
  void close_input() override { input_.close(); }
  void close_output() override { output_.close(); }
  bool output_open() const override { return static_cast<bool>(output_); }
  bool errors_open() const override { return static_cast<bool>(error_output_); }

 protected:
  End input_;
  End output_;
  End error_output_;
};

}  // namespace doctor::os
