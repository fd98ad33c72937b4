#include "os/system.hpp"

#include <array>
#include <ctime>
#include <mutex>

namespace doctor::os {

std::string utc_now() {
  // gmtime keeps its result in one place for all threads.
  static std::mutex lock;
  const std::scoped_lock guard(lock);
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  const auto length =
      std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&now));
  return {text.data(), length};
}

}  // namespace doctor::os
