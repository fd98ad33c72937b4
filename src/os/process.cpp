#include "os/process.hpp"

#include <thread>

#include "os/running_process.hpp"
#include "os/system.hpp"
#include "util/format.hpp"

namespace doctor::os {
namespace {

constexpr Milliseconds exit_poll_interval{20};

void note_dropped(std::string& text, std::size_t bytes) {
  if (bytes > 0) text += formatted("\n[{} more bytes were left out]\n", bytes);
}

}  // namespace

void RunningProcess::keep(Stream stream, std::string_view bytes) {
  if (stream == Stream::output) {
    if (unread.size() < 2 * longest_line) unread += bytes;
  } else if (keep_end) {
    add_keeping_end(errors, bytes, errors_limit);
  } else if (errors.size() < errors_limit) {
    errors += bytes;
  } else {
    errors_dropped += bytes.size();
  }
}

Child::Child(const Command& command) : process_(RunningProcess::start(command)) {
  process_->keep_end = command.keep_end;
}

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
    const bool is_last = !process.output_open() && !unread.empty();
    if (end != unread.npos || is_last || unread.size() >= RunningProcess::longest_line) {
      std::string line = unread.substr(0, end);
      unread.erase(0, line.size() + 1);
      if (on_windows && line.ends_with('\r')) line.pop_back();
      return line;
    }
    if (!process.output_open() || deadline.passed()) return std::nullopt;
    searched = unread.size();
    if (process.pump(std::min(deadline.left(), exit_poll_interval))) continue;
    // Something that the child left running may hold the pipe open after the child's own end.
    if (process.peek_exit() && !process.pump({})) process.close_output();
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
  // Take what the pipes still hold, but don't follow a writer that survived.
  int reads = 0;
  while (reads < 8 && process.pump({})) ++reads;
  note_dropped(process.errors, process.errors_dropped);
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
  std::size_t dropped = 0;
  while (const auto line = child.read_line(deadline)) {
    if (command.keep_end) {
      add_keeping_end(completed.output, *line + "\n", output_limit);
    } else if (completed.output.size() < output_limit) {
      completed.output.append(*line) += '\n';
    } else {
      dropped += line->size() + 1;
    }
  }
  note_dropped(completed.output, dropped);
  completed.exit = child.finish(deadline);
  completed.errors = child.errors();
  return completed;
}

}  // namespace doctor::os
