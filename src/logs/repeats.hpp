#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace doctor::logs {

/// Keeps a flood of one message from making a log slow to read. A line repeats another only if they
/// differ in nothing but times, memory addresses, counters and measurements.
class Repeats {
 public:
  Repeats();

  /// Whether to leave the line unread. The same line can mean something else among other lines, so
  /// repeats are read too, until that gets costly.
  bool skips(std::string_view line, std::size_t phrase_end);
  std::uint64_t skipped() const { return skipped_; }

 private:
  struct Entry {
    std::uint32_t hash = 0;
    std::uint32_t count = 0;
  };

  std::vector<Entry> seen_;
  std::uint64_t read_again_ = 0;
  std::uint64_t skipped_ = 0;
};

}  // namespace doctor::logs
