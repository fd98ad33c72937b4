#pragma once

#include "model/left_out.hpp"
#include "util/json.hpp"

namespace doctor::output {

/// How much of a report to keep. The defaults keep next to nothing, whatever the report.
struct TrimLimits {
  // How many findings, from the first one on.
  std::size_t findings = 0;
  std::size_t with_subjects = 0;
  std::size_t with_summary = 0;
  std::size_t with_fixes = 0;

  // How many items of each list.
  std::size_t subjects = 1;
  std::size_t fixes = 1;
  std::size_t evidence = 0;
  std::size_t other_items = 5;

  // How many bytes.
  std::size_t summary = 120;    ///< Of a summary, and of a subject's name.
  std::size_t commands = 1000;  ///< Of the commands of one fix, with its environment.
  std::size_t other_text = 80;
  std::size_t part = 1000;  ///< Of each field of the report, other than the findings.
};

/// One line of ASCII, without a character that could end a fence or start a tag.
std::string ticket_text(const Json& json);

struct TrimmedJson {
  Json json;
  std::size_t unfolded_bytes = 0;  ///< Of the findings, once a reader has undone their repeats.
};

/// The report within these limits, without facts or repeats. Adds what is lost to `left_out`.
TrimmedJson trimmed_json(const Json& report, const TrimLimits& limits, LeftOut& left_out);

}  // namespace doctor::output
