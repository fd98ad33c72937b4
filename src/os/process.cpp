#include "os/process.hpp"

#include <thread>

#include "os/running_process.hpp"
#include "os/system.hpp"

namespace doctor::os {
namespace {

constexpr Milliseconds exit_poll_interval{20};

}  // namespace

Child::Child(const Command& command) : process_(RunningProcess::start(command)) {}

Child::~Child() {
  if (!exit_) process_->kill_and_reap();
}

void Child::send(std::string_view bytes, const Deadline& deadline) {
  while (!bytes.empty() && !deadline.passed()) {
    const auto written = process_->write(bytes);
    if (!written) return;
    if (*written == 0) process_->pump(Milliseconds(1));
    bytes.remove_prefix(*written);
  }
}

void Child::close_input() { process_->close_input(); }

std::optional<std::string> Child::read_line(const Deadline& deadline) {
  RunningProcess& process = *process_;
  std::string& unread = process.unread;
  std::size_t searched = 0;
  while (true) {
    const auto end = unread.find('\n', searched);
    if (end != std::string::npos || unread.size() >= RunningProcess::longest_line ||
        (!process.output_open() && !unread.empty())) {
      std::string line = unread.substr(0, end);
      unread.erase(0, line.size() + 1);
      if (on_windows && line.ends_with('\r')) line.pop_back();
      return line;
    }
    if (!process.output_open() || deadline.passed()) return std::nullopt;
    searched = unread.size();
    // Something that the child left running may hold the pipe open after the child's own end.
    if (!process.pump(std::min(deadline.left(), exit_poll_interval)) && process.peek_exit() &&
        !process.pump({}))
      process.close_output();
  }
}

Exit Child::finish(const Deadline& deadline) {
  if (exit_) return *exit_;
  RunningProcess& process = *process_;
  close_input();
  std::optional<Exit> exit = process.peek_exit();
  for (; !exit && !deadline.passed(); exit = process.peek_exit()) {
    process.unread.clear();
    if (process.output_open() || process.errors_open()) {
      process.pump(std::min(deadline.left(), exit_poll_interval));
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  process.kill_and_reap();
  for (int reads = 0; reads < 8 && process.pump({});) ++reads;
  return exit_.emplace(exit.value_or(Exit{.timed_out = true}));
}

const std::string& Child::errors() const { return process_->errors; }

Completed run(const Command& command, const Deadline& deadline, std::string_view input,
              std::size_t output_limit) {
  if (deadline.passed()) return {{.timed_out = true}, {}, {}};
  Child child(command);
  child.send(input, deadline);
  child.close_input();
  Completed completed;
  while (const auto line = child.read_line(deadline)) {
    if (completed.output.size() < output_limit) completed.output.append(*line) += '\n';
  }
  completed.exit = child.finish(deadline);
  completed.errors = child.errors();
  return completed;
}

}  // namespace doctor::os
