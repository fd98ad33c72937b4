#include <memory>

#include "checks/advice/advice.hpp"
#include "commands/check.hpp"
#include "commands/output.hpp"
#include "commands/time_limit.hpp"
#include "engine/examination.hpp"
#include "knowledge/releases.hpp"
#include "util/error.hpp"

namespace doctor::commands {
namespace {

struct AdviseOptions {
  Strings targets;
  std::string driver;
  Keywords architectures;
  std::string python_version;
};

// nvidia-smi shows both a driver's number and its CUDA version, so either is taken.
Version cuda_of_driver(const std::string& text) {
  constexpr int newest_cuda_major = 30;
  const auto number = Version::parse(text);
  if (number && text.find_first_not_of("0123456789.") == std::string::npos) {
    const Version oldest = knowledge::toolkit_releases().front().cuda;
    if (*number >= oldest && number->major <= newest_cuda_major) return *number;
    if (const auto cuda = knowledge::cuda_of_driver_branch(number->major)) return *cuda;
    const bool is_newer = number->major > knowledge::newest_driver_branch();
    if (is_newer) return knowledge::toolkit_releases().back().cuda;
  }
  throw InputError(
      formatted("--driver takes a version such as 580 or 570.86.15, from 384 on, not "
                "'{}'",
                text));
}

checks::MachineDescription description_in(const AdviseOptions& own) {
  checks::MachineDescription description;
  if (!own.driver.empty()) description.driver_cuda = cuda_of_driver(own.driver);
  for (const std::string& name : own.architectures) {
    add_once(description.sms, parse_architecture(name));
  }
  if (own.python_version.empty()) return description;
  description.python = Version::parse(own.python_version);
  if (!description.python || description.python->major != 3 || !contains(own.python_version, '.')) {
    throw InputError(
        formatted("--python-version takes a version such as 3.12, not '{}'", own.python_version));
  }
  return description;
}

Strings targets_in(const AdviseOptions& own) {
  Strings targets;
  for (const std::string& written : own.targets) {
    std::string name = distribution_name(written);
    if (name == "pytorch") name = "torch";
    if (!checks::is_advice_target(name)) {
      const Strings known = checks::advice_targets();
      throw InputError(formatted("unknown target '{}'{}\nThe targets are: {}", written,
                                 suggestion(name, known), join(known, ", ")));
    }
    add_once(targets, name);
  }
  return targets;
}

Report advised(const Options& options, const AdviseOptions& own) {
  validate_machine_options(options);
  const Strings targets = targets_in(own);
  const checks::MachineDescription description = description_in(own);
  const Deadline deadline = deadline_of(options);
  Request request = options.request;
  request.reads_driver_install = description.empty();
  Facts facts = engine::observe(checks::facts_for_advice(), deadline, request);
  if (description.empty()) {
    facts = engine::add_package_sources(facts, {"driver", "open-driver", "toolkit"}, deadline);
  }
  return checks::advise_on(targets, description, facts);
}

}  // namespace

Command advise_command(Options& options) {
  const auto own = std::make_shared<AdviseOptions>();
  const OptionList list{
      {"targets", &own->targets,
       "driver, toolkit, docker, or a package such as torch; by default the common ones", "TARGET"},
      {"--driver", &own->driver, "For a machine with this driver, such as 580", "VERSION"},
      {"--arch", &own->architectures, "For a machine with this GPU, such as sm_90", "ARCH"},
      {"--python-version", &own->python_version, "For a machine with this Python, such as 3.12",
       "X.Y"},
      {"--python", &options.request.python, "For this Python, or the environment in this folder",
       "PATH", Completion::files}};
  return {.name = "advise",
          .description = "Say what to install for this machine",
          .options = list,
          .formats = usual_formats(),
          .run = [&options, own] { return deliver_new(advised(options, *own), options); }};
}

}  // namespace doctor::commands
