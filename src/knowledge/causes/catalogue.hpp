#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/cause.hpp"

namespace doctor::checks {

/// A cause's manual page. `list` and `explain` print these.
struct CausePage {
  Cause cause;
  std::string_view title;
  std::string_view explanation;
  std::string_view
      remedy;  ///< What holds on any machine. A finding's own fixes fit the machine at hand.
  std::string_view commands;  ///< One to a line; may be empty.
};

struct CauseGroup {
  std::string_view title;
  std::span<const CausePage> pages;
};

std::span<const CausePage> driver_pages();
std::span<const CausePage> toolkit_pages();
std::span<const CausePage> program_pages();
std::span<const CausePage> log_pages();

inline std::vector<CauseGroup> cause_groups() {
  return {{"Driver and devices", driver_pages()},
          {"Toolkit and compiler", toolkit_pages()},
          {"Programs and Python", program_pages()},
          {"Faults that only a log shows", log_pages()}};
}

/// Null only where the catalogue has a gap, which a test forbids.
inline const CausePage* page_of(Cause cause) {
  for (const CauseGroup& group : cause_groups()) {
    for (const CausePage& page : group.pages) {
      if (page.cause == cause) return &page;
    }
  }
  return nullptr;
}

}  // namespace doctor::checks
