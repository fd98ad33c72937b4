#include "os/watchdog.hpp"

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <map>
#include <mutex>

#include "os/lifetime.hpp"
#include "util/lists.hpp"

namespace doctor::os {
namespace {

struct OpenWait {
  std::string path;
  Wait kind;
  bool may_hang;
  Milliseconds lasted{0};
};

struct OpenWaits {
  std::mutex mutex;
  std::map<std::uint64_t, OpenWait> by_number;
  std::uint64_t last_number = 0;
};

// Never destroyed, as a thread that hangs may wake at any time.
OpenWaits& open_waits() {
  static auto* const waits = new OpenWaits;
  return *waits;
}

std::atomic<bool> some_wait_is_open{false};
thread_local bool thread_may_hang = false;
// The watchdog holds the mutex while it writes the last words.
thread_local bool thread_is_watchdog = false;

struct Watchdog {
  TimeLimit limit;
  std::function<void(const Stall&)> give_up;
  std::optional<int> exit_code_of_command;
  bool is_paused = false;
  std::condition_variable paused;
  std::thread thread;

  void start() {
    is_paused = false;
    thread = side_thread([this, deadline = Deadline(limit.allowed)] { watch(deadline); });
  }

  // Time is counted in ticks, so that a doctor that was stopped with Ctrl-Z has not been waiting.
  void watch(const Deadline& deadline) {
    constexpr Milliseconds tick{50};
    thread_is_watchdog = true;
    std::unique_lock lock(open_waits().mutex);
    // For all inputs together, since a folder may hold any number of small ones.
    Milliseconds read_past_deadline{0};
    while (!paused.wait_for(lock, tick, [this] { return is_paused; })) {
      const OpenWait* input = nullptr;
      for (auto& [number, wait] : open_waits().by_number) {
        wait.lasted += tick;
        const bool has_limit = wait.kind == Wait::call || limit.ends_slow_work;
        if (!deadline.passed() || wait.may_hang || !has_limit) continue;
        if (wait.kind == Wait::input) {
          input = &wait;
        } else if (wait.lasted >= limit.patience) {
          give_up({wait.path, wait.kind, exit_code_of_command});
        }
      }
      if (input == nullptr) continue;
      read_past_deadline += tick;
      if (read_past_deadline >= limit.patience) {
        give_up({input->path, Wait::input, exit_code_of_command});
      }
    }
  }
};

Watchdog* watchdog = nullptr;

}  // namespace

Waiting::Waiting(const std::string& path, Wait kind) {
  if (thread_is_watchdog) return;
  OpenWaits& waits = open_waits();
  const std::scoped_lock lock(waits.mutex);
  number_ = ++waits.last_number;
  waits.by_number.emplace(number_, OpenWait{path, kind, thread_may_hang});
  some_wait_is_open = true;
}

Waiting::~Waiting() {
  if (thread_is_watchdog) return;
  const int error = errno;
  OpenWaits& waits = open_waits();
  const std::scoped_lock lock(waits.mutex);
  waits.by_number.erase(number_);
  some_wait_is_open = !waits.by_number.empty();
  errno = error;
}

void let_this_thread_hang() { thread_may_hang = true; }
bool this_thread_may_hang() { return thread_may_hang; }
bool any_thread_waits() { return some_wait_is_open; }

Strings paths_that_hang() {
  OpenWaits& waits = open_waits();
  const std::scoped_lock lock(waits.mutex);
  Strings paths;
  for (const auto& [number, wait] : waits.by_number) {
    if (wait.kind == Wait::call && wait.lasted >= Milliseconds(300)) add_once(paths, wait.path);
  }
  return paths;
}

void start_watchdog(const TimeLimit& limit, std::function<void(const Stall&)> give_up) {
  watchdog = new Watchdog{limit, std::move(give_up)};
  watchdog->start();
}

void pause_watchdog() {
  if (watchdog == nullptr || !watchdog->thread.joinable()) return;
  std::unique_lock lock(open_waits().mutex);
  watchdog->is_paused = true;
  lock.unlock();
  watchdog->paused.notify_one();
  watchdog->thread.join();
}

void resume_watchdog(int exit_code_of_command) {
  if (watchdog == nullptr) return;
  watchdog->exit_code_of_command = exit_code_of_command;
  watchdog->start();
}

}  // namespace doctor::os
