#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace doctor::fleet {

/// Calls `work(i)` for each i below `count`, on up to `most_threads` threads.
template <class Work>
void for_each_in_parallel(std::size_t count, std::size_t most_threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads(std::min(count, most_threads));
  for (auto& thread : threads) {
    thread = std::async(std::launch::async | std::launch::deferred, [&] {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    });
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace doctor::fleet
