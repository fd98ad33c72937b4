#include "engine/command_run.hpp"

#include "checks/command/command_report.hpp"
#include "checks/command/relevance.hpp"
#include "engine/assessment.hpp"
#include "engine/experiments.hpp"
#include "os/foreground.hpp"
#include "probes/command/watched_command.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"

namespace doctor::engine {
namespace {

Report examined(const std::optional<Request>& request, const Facts& watched,
                const Deadline& deadline, const Progress& progress) {
  Report machine;
  if (request) machine = examine(*request, deadline, progress);
  machine.record.facts = watched.overlaid(machine.record.facts);
  return machine;
}

// The fixes that the checks offer come first: each takes only a few runs to prove.
std::vector<Search> retry(const Strings& arguments, const Report& machine, const Request& request,
                          const Deadline& deadline) {
  Facts facts = machine.record.facts;
  facts.set(request);
  if (facts.find<TempFolder>() == nullptr) {
    facts = facts.overlaid(observe(FactMask().set(fact_id<TempFolder>), deadline));
  }
  const Experiment command = retry_of(arguments, facts, deadline);
  const EnvironmentChange known =
      checks::known_fixes(checks::command_report(machine.record, machine), machine);
  std::vector<Search> searches;
  const auto is_settled_by = [&](const EnvironmentChange& base, const EnvironmentChange& fix) {
    searches.push_back(search_settings(command, facts, base, deadline, fix));
    return searches.back().end != SearchEnd::not_environment;
  };
  if (!known.empty() && is_settled_by({}, known)) return searches;
  if (is_settled_by({}, {})) return searches;
  // It may need both: a known fix, and a setting removed.
  if (!machine.proven_change.empty()) is_settled_by(machine.proven_change, {});
  return searches;
}

}  // namespace

Facts watch(const Strings& arguments) {
  const probes::Context context{os::real_files(), os::Environment::of_this_process(),
                                Deadline(Milliseconds(0))};
  Facts facts;
  facts.set(probes::platform(context));
  facts.set(probes::session(context));
  facts.set(probes::watch_command(context, arguments, facts.find<Session>()->shell));
  return facts;
}

Report examine_command(const Strings& arguments, const Facts& watched, const Request& request,
                       const Deadline& deadline, const Progress& progress) {
  WatchedCommand command = *watched.find<WatchedCommand>();
  const bool has_failed = command.failed() && !command.interrupted && command.start_error.empty();
  const checks::Symptoms symptoms = has_failed ? checks::symptoms_of(command) : checks::Symptoms{};
  const std::optional<Request> wanted = checks::examination_for(command, symptoms, request);
  if (!has_failed || !request.retry) {
    return with_origins(assess(examined(wanted, watched, deadline, progress).record), deadline);
  }

  // The command is a better experiment than any exercise, so those wait until it has told nothing.
  std::optional<Request> first = wanted;
  if (first) first->import_packages = false;
  Report machine = examined(first, watched, deadline, progress);
  progress("running the command again");
  const std::vector<Search> searches = retry(arguments, machine, request, deadline);
  if (searches.back().end == SearchEnd::not_environment && wanted && wanted->import_packages) {
    machine = examined(wanted, watched, deadline, progress);
  }
  command.input_repeats = os::input_to_repeat().has_value();
  machine.record.facts.set(command);
  append(machine.record.searches, searches);
  return with_origins(assess(machine.record), deadline);
}

}  // namespace doctor::engine
