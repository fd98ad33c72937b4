#include "logs/failure.hpp"

#include "knowledge/causes/store.hpp"
#include "logs/match.hpp"

namespace doctor::logs {

std::optional<KnownFailure> known_failure_in(std::string_view output) {
  std::optional<Match> best;
  std::string_view telling_line;
  for (const std::string_view line : lines_of(output)) {
    const auto begin = static_cast<std::size_t>(line.data() - output.data());
    const auto matches = matches_in(LogLine(line, output, {begin, begin + line.size()}));
    if (matches.empty() || matches.front().weight < Weight::symptom) continue;
    if (best && !matches.front().outranks(*best)) continue;
    best = matches.front();
    telling_line = line;
  }
  if (!best) return std::nullopt;
  KnownFailure failure{.cause = best->causes.front(),
                       .fits_other_causes = best->causes.size() > 1,
                       .summary = best->summary,
                       .line = shortened(trim(telling_line), 400),
                       .fixes = best->fixes};
  if (failure.fixes.empty()) {
    // A general command has no real package or file in it.
    using namespace knowledge::causes;
    for (const Fix& fix : general_fixes({cause_file(failure.cause)})) {
      failure.fixes.push_back({fix.description});
    }
  }
  return failure;
}

}  // namespace doctor::logs
