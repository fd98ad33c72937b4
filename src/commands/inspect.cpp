#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "engine/examination.hpp"
#include "engine/inspection.hpp"
#include "knowledge/causes.hpp"
#include "model/facts/all.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"

namespace doctor::commands {
namespace {

int parse_architecture(const std::string& text) {
  std::string number = lowercase(text);
  for (const std::string_view noise : {"sm_", "sm", "compute_", "."})
    number = replace_all(number, noise, "");
  if (number.ends_with('a') || number.ends_with('f')) number.pop_back();
  const int sm = all_digits(number) ? leading_int(number).value_or(0) : 0;
  if (sm < 10 || sm > 999)
    throw InputError(
        formatted("--arch takes an architecture such as sm_90 or 9.0, not '{}'", text));
  return sm;
}

}  // namespace

int run_inspect(const Options& options) {
  engine::TargetGpus targets{.this_machine = options.architectures.empty()};
  for (const std::string& name : options.architectures)
    add_once(targets.sms, parse_architecture(name));
  const Deadline deadline(options.timeout());
  FactMask wanted = FactMask().set(fact_id<Platform>).set(fact_id<Session>);
  const Facts facts =
      engine::observe(wanted.set(fact_id<DriverApi>, targets.this_machine), deadline);
  const DriverApi driver = facts.get<DriverApi>().value_or({});
  targets.driver = driver.cuda_version;
  for (const Device& device : driver.devices) {
    if (device.sm != 0) add_once(targets.sms, device.sm);
  }

  const probes::Context context{os::real_files(), os::Environment::of_this_process(), deadline};
  const Platform platform = facts.get<Platform>().value_or({});
  std::vector<probes::Examined> files;
  for (const std::string& path : options.arguments)
    append(files, probes::examine_path(context, platform, path));
  Report report = engine::judge_files(files, targets, facts);
  knowledge::put_site_fixes_first(report.findings);
  stamp(report);
  deliver(report, options);
  return exit_code_of(report.status, options.strict);
}

}  // namespace doctor::commands
