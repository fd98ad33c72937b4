#include <memory>

#include "commands/check.hpp"
#include "commands/output.hpp"
#include "commands/time_limit.hpp"
#include "engine/examination.hpp"
#include "engine/inspection.hpp"
#include "model/facts/all.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "probes/binary_files.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"

namespace doctor::commands {
namespace {

struct InspectOptions {
  Strings paths;
  Keywords architectures;
};

Report run_inspect(const Options& options, const InspectOptions& own) {
  engine::TargetGpus targets{.this_machine = own.architectures.empty()};
  for (const std::string& name : own.architectures) add_once(targets.sms, parse_architecture(name));
  const Deadline deadline = deadline_of(options);
  FactMask wanted;
  wanted.set(fact_id<Platform>).set(fact_id<Session>).set(fact_id<DriverApi>, targets.this_machine);
  // A driver that hangs leaves time for the files.
  const Facts facts = engine::observe(wanted, deadline.at_most(deadline.allowed() * 3 / 4));
  const DriverApi driver = facts.get<DriverApi>().value_or({});
  targets.driver = driver.cuda_version;
  for (const Device& device : driver.devices) {
    if (device.sm != 0) add_once(targets.sms, device.sm);
  }

  // A large image takes minutes, so only a --timeout that was given ends the reading.
  const Deadline reading = options.timeout_seconds ? deadline : Deadline(std::chrono::days(7));
  const probes::Context context{os::real_files(), os::Environment::of_this_process(), reading};
  const Platform platform = facts.get<Platform>().value_or({});
  std::vector<probes::Examined> files;
  std::string refusal;
  for (const std::string& path : own.paths) {
    const probes::ExaminedPath examined = probes::examine_path(context, platform, path);
    append(files, examined.files);
    refusal = or_else(refusal, examined.refusal);
  }
  if (!refusal.empty() && own.paths.size() == 1) throw InputError(refusal);
  Report report = deliver_new(engine::judge_files(files, targets, facts), options);
  // One bad path among several keeps its exit code, and costs no other its report.
  if (!refusal.empty()) throw InputError(refusal);
  return report;
}

}  // namespace

Command inspect_command(Options& options) {
  const auto own = std::make_shared<InspectOptions>();
  const OptionList list{
      required({"files", &own->paths,
                "Programs, libraries, objects, cubins, PTX, fatbins, archives or folders", "FILE",
                Completion::files}),
      {"--arch", &own->architectures,
       "Judge for this GPU, such as sm_90, and not for this machine's", "ARCH"},
      {"--timeout", &options.timeout_seconds, "Deadline for the whole run (none for large files)",
       "SECONDS"},
      strict_option(options)};
  return {.name = "inspect",
          .description = "Say which GPUs a binary, library or wheel can run on, and what it needs",
          .options = list,
          .formats = usual_formats(),
          .run = [&options, own] { return run_inspect(options, *own); }};
}

}  // namespace doctor::commands
