#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace doctor::logs {

/// How far a line is followed to either side of the place of interest.
inline constexpr std::size_t line_reach = 700;

struct WholeLine {
  std::string text;  ///< Without mail quoting, and joined where a terminal cut it at its margin.
  std::string paragraph;  ///< Also joined where it may have been wrapped between words; empty where
                          ///< that adds nothing.
  std::size_t end = 0;    ///< The offset where `text` ends in the log.
};

/// The line at an offset, as its program wrote it. `runs_on` says that it is known to continue the
/// row before.
WholeLine whole_line_at(std::string_view log, std::size_t at, bool runs_on);

}  // namespace doctor::logs
