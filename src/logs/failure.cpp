#include "logs/failure.hpp"

#include "knowledge/causes/catalogue.hpp"
#include "logs/signatures/signature.hpp"

namespace doctor::logs {

std::optional<KnownFailure> known_failure_in(std::string_view output) {
  using namespace signatures;
  std::optional<Match> best;
  std::string telling_line;
  for (const auto line : lines_of(output)) {
    const auto match = read_line({MatchText(line), MatchText(output)}, all_signatures());
    if (!match || match->causes.empty() || match->weight < Weight::symptom) continue;
    if (best && match->weight <= best->weight) continue;
    best = match;
    telling_line = shortened(trim(line), 400);
  }
  if (!best) return std::nullopt;
  const Cause cause = best->causes.front();
  if (best->fixes.empty()) best->fixes.push_back({std::string(checks::page_of(cause)->remedy)});
  for (Fix& fix : best->fixes) {
    if (!fix.commands.empty())
      fix.python_packages =
          words_of(replace_all(after(fix.commands.front(), "python -m pip install "), "'", ""));
  }
  return KnownFailure{name_of(cause), best->causes.size() > 1, best->summary, telling_line,
                      best->fixes};
}

}  // namespace doctor::logs
