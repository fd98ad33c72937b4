#include "engine/search.hpp"

#include "knowledge/credentials.hpp"
#include "knowledge/frameworks.hpp"
#include "model/facts/all.hpp"
#include "os/files.hpp"
#include "os/system.hpp"
#include "probes/caches.hpp"
#include "probes/machine/accounts.hpp"
#include "probes/parallel.hpp"
#include "util/error_line.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::engine {
namespace {

SuspectTerms terms_for(const Experiment& experiment, const Facts& facts,
                       const os::Environment& environment) {
  const os::Files& files = os::real_files();
  const Session session = facts.get<Session>().value_or({});
  SuspectTerms terms{.error = experiment.first.error + "\n" + experiment.id,
                     .keep = split(environment.value("CUDA_DOCTOR_KEEP"), ','),
                     .in_scheduled_job = session.in_scheduled_job()};
  for (const Keyword& name : facts.get<Request>().value_or({}).keep) terms.keep.push_back(name);
  for (const std::string& program : experiment.programs) {
    terms.needed_folders.push_back(path::parent(program));
  }
  const auto* kernel = facts.find<PtxRuns>();
  if (kernel != nullptr && std::ranges::any_of(kernel->runs, &KernelRun::right)) {
    terms.driver_folder = path::parent(facts.get<DriverApi>().value_or({}).loaded_path);
  }
  if (!os::on_windows && !session.home.empty() && !probes::can_hold_files(files, session.home)) {
    const std::string own = probes::account_home(files, os::user_id());
    if (!own.empty() && probes::can_hold_files(files, own)) terms.usable_home = own;
  }
  return terms;
}

Setting for_the_record(Setting setting) {
  // Only beside its name can a secret be told from any other value.
  setting.value =
      after(knowledge::without_credentials(setting.variable + "=" + setting.value), "=");
  if (setting.variable != "LD_LIBRARY_PATH" || setting.kind == SettingKind::known) return setting;
  for (const os::FolderEntry& entry : os::real_files().list(setting.value).value_or({})) {
    if (knowledge::is_cuda_library(entry.name) && setting.libraries.size() < 100) {
      setting.libraries.push_back(entry.name);
    }
  }
  return setting;
}

}  // namespace

RunOutcome failure(const std::string& ending, const std::string& output) {
  constexpr std::size_t recorded_bytes = 12000;
  RunOutcome outcome{.gist = ending};
  add_keeping_end(outcome.error, or_else(trim(output), "it ended with " + ending), recorded_bytes);
  if (!trim(output).empty()) outcome.gist += "\n" + error_gist(output);
  return outcome;
}

Search search_settings(const Experiment& experiment, const Facts& facts,
                       const EnvironmentChange& on_top_of, const Deadline& deadline,
                       const EnvironmentChange& known_fix) {
  const os::Environment environment = changed(os::Environment::of_this_process(), on_top_of);
  std::vector<SuspectSetting> suspects = suspects_fixed_by(known_fix, environment);
  if (suspects.empty()) {
    suspects = suspects_in(environment, terms_for(experiment, facts, environment));
  }
  const auto run_without = [&](const Removal& removal) {
    return experiment.run(changed(environment, removal_of(removal, suspects, environment)));
  };
  const auto run_all =
      [&](const std::vector<Removal>& removals) -> std::optional<std::vector<RunOutcome>> {
    if (deadline.passed()) return std::nullopt;
    std::vector<RunOutcome> outcomes;
    for (const std::optional<RunOutcome>& outcome : probes::in_parallel(removals, run_without)) {
      if (!outcome) return std::nullopt;
      outcomes.push_back(*outcome);
    }
    return outcomes;
  };
  const Deadline good_time(deadline.left() / 4);
  std::vector<int> ranks;
  ranks.reserve(suspects.size());
  for (const SuspectSetting& suspect : suspects) ranks.push_back(suspect.rank);
  const Bisection found = bisect(
      ranks, experiment.first,
      {run_all, experiment.width, experiment.confirmations, [&] { return good_time.passed(); }});

  Search search{.experiment = experiment.id,
                .on_top_of = on_top_of,
                .error = experiment.first.error,
                .settings = static_cast<int>(suspects.size()),
                .runs = found.runs,
                .end = found.end,
                .fix = removal_of(found.culprits, suspects, environment),
                .confirmations = found.confirmations};
  for (const std::size_t number : found.culprits) {
    search.culprits.push_back(for_the_record(suspects[number].setting));
  }
  for (const std::size_t number : found.partners) {
    search.partners.push_back(for_the_record(suspects[number].setting));
  }
  return search;
}

}  // namespace doctor::engine
