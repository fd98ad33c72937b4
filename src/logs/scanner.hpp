#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/cleaner.hpp"
#include "logs/phrase_set.hpp"

namespace doctor::logs {

/// A line that holds one of the phrases. The views last for the call that hands it over.
struct Passage {
  std::uint64_t line_number = 0;
  std::string_view line;
  std::string_view
      paragraph;  ///< The line with what may be its wrapped parts; empty where it has none.
  std::string_view surroundings;
};

/// Reads a log of any size in constant memory, and hands over the passages that hold a phrase, in
/// order.
class Scanner {
 public:
  Scanner(const PhraseSet& phrases, std::function<void(const Passage&)> take);

  void feed(std::string_view bytes);
  void finish();
  bool saw_text() const { return saw_text_; }

 private:
  struct Repeats {
    std::uint32_t shape = 0;
    std::uint32_t count = 0;
  };

  void scan(std::string_view bytes, bool last);
  bool seen_often(std::uint64_t hash);
  void hand_over(std::size_t at);
  void count_lines_to(std::size_t at);

  const PhraseSet& phrases_;
  std::function<void(const Passage&)> take_;
  Cleaner cleaner_;
  std::vector<Repeats> repeats_;
  std::uint64_t readings_ = 0;
  bool saw_text_ = false;

  std::string window_;  ///< The offsets below point into it.
  std::size_t scanned_ = 0;
  std::size_t handed_over_ = 0;
  std::size_t counted_ = 0;
  std::uint64_t line_number_ = 1;
};

}  // namespace doctor::logs
