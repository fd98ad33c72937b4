#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"

/// What the text and Markdown reports both say.
namespace doctor::output {

struct Topic {
  std::string name;
  CheckStatus status = CheckStatus::skip;
  std::string summary;
};

/// One line for each topic that has checks: its worst news, or else its headline.
std::vector<Topic> topics_of(const Report& report);
/// "Run CUDA programs: no.  Build them: yes."
std::string capability_line(const Report& report);
/// "1 problem, 2 warnings"
std::string tally(const Report& report);
/// "Fix (tried just now: the test kernel then runs)"
std::string fix_heading(const Fix& fix, bool first, bool live);

}  // namespace doctor::output
