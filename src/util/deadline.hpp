#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace doctor {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

inline std::int64_t ms_since(Clock::time_point start) {
  return std::chrono::duration_cast<Milliseconds>(Clock::now() - start).count();
}

class Deadline {
 public:
  explicit Deadline(Milliseconds allowed) : allowed_(allowed), end_(Clock::now() + allowed) {}

  Milliseconds allowed() const { return allowed_; }
  Clock::time_point end() const { return end_; }
  bool passed() const { return Clock::now() >= end_; }
  Milliseconds left() const {
    return std::max(Milliseconds(0), std::chrono::ceil<Milliseconds>(end_ - Clock::now()));
  }
  /// For a side question that is not worth the whole run's time.
  Deadline at_most(Milliseconds limit) const { return Deadline(std::min(limit, left())); }

 private:
  Milliseconds allowed_;
  Clock::time_point end_;
};

}  // namespace doctor
