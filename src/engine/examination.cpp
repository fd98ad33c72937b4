#include "engine/examination.hpp"

#include "engine/assessment.hpp"
#include "engine/scheduler.hpp"
#include "probes/gpu_workers.hpp"

namespace doctor::engine {
namespace {

Facts probe_machine(FactMask wanted, const Facts& known, const EnvironmentChange& change,
                    const Facts& earlier, const Deadline& deadline) {
  os::Environment environment = os::Environment::of_this_process();
  for (const auto& [name, value] : change.variables) environment.set(name, value);
  environment.lift_address_limit = change.lift_address_limit;
  const auto workers = std::make_shared<probes::GpuWorkers>();
  const bool validating = known.get<Request>().value_or({}).validation.has_value();
  Facts facts = gather(validating ? probes::validation_probes() : probes::all_probes(), wanted,
                       known, {os::real_files(), environment, deadline, earlier, workers});
  workers->end_all();
  return facts;
}

Facts facts_that_see(probes::Sees sees, const Facts& facts) {
  Facts kept;
  for (const probes::Probe& probe : probes::all_probes()) {
    if (probe.sees == sees) kept.slot(probe.fact) = facts.slot(probe.fact);
  }
  return kept;
}

}  // namespace

Facts observe(FactMask wanted, const Deadline& deadline) {
  return probe_machine(wanted, {}, {}, {}, deadline);
}

Report validate(const Request& request, const Deadline& deadline) {
  Facts given;
  given.set(request);
  return assess(
      Record{probe_machine(facts_for(selected_checks(request)), given, {}, {}, deadline)});
}

Report examine(const Request& request, const Deadline& deadline, const Progress& progress) {
  const FactMask wanted =
      facts_for(selected_checks(request)).set(fact_id<Platform>).set(fact_id<Session>);
  Facts given;
  given.set(request);
  progress("checking");
  Record record{probe_machine(wanted, given, {}, {}, deadline)};

  const Facts unchanging = given.overlaid(facts_that_see(probes::Sees::machine, record.facts));
  Facts latest = record.facts;
  Report report =
      assess(record.facts, [&](const EnvironmentChange& change) -> std::optional<Facts> {
        if (deadline.passed()) return std::nullopt;
        progress("trying a fix");
        latest = probe_machine(wanted, unchanging, change, latest, deadline);
        return record.trials
            .emplace_back(Trial{change, facts_that_see(probes::Sees::environment, latest)})
            .facts;
      });
  report.record = std::move(record);
  return report;
}

}  // namespace doctor::engine
