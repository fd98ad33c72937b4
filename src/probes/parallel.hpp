#pragma once

#include <future>
#include <type_traits>
#include <vector>

namespace doctor::probes {

/// Does the work for all the items at once, and returns the results in their order.
template <class Item, class Work>
auto in_parallel(const std::vector<Item>& items, const Work& work) {
  using Result = std::invoke_result_t<Work, const Item&>;
  std::vector<std::future<Result>> started;
  started.reserve(items.size());
  for (const Item& item : items) {
    // Deferred where the system has no thread left.
    started.push_back(std::async(std::launch::async | std::launch::deferred, work, item));
  }
  std::vector<Result> results;
  results.reserve(items.size());
  for (auto& each : started) results.push_back(each.get());
  return results;
}

}  // namespace doctor::probes
