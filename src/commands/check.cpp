#include "commands/check.hpp"

#include "commands/output.hpp"
#include "commands/time_limit.hpp"
#include "engine/examination.hpp"
#include "engine/selection.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "probes/python/interpreter_choice.hpp"
#include "util/error.hpp"
#include "util/format.hpp"

namespace doctor::commands {

OptionList machine_options(Options& options) {
  Request& request = options.request;
  const auto add_need = [&request](std::size_t place) {
    if (!request.need) request.need.emplace();
    request.need->push_back(static_cast<Capability>(place));
  };
  return {{"--need", Choice{.names = all_names_of<Capability>(), .take = add_need, .is_list = true},
           "What must work for exit 0; by default run, and what else is set up here"},
          {"--quick", &request.quick, "Driver, devices and the embedded kernel only; no compilers"},
          {"--only", &request.only, "Run only these checks or areas, comma-separated", "IDS",
           Completion::checks},
          {"--skip", &request.skip, "Leave out these checks or areas", "IDS", Completion::checks},
          {"--cuda-home", &request.cuda_home, "Judge this toolkit", "DIR", Completion::files},
          {"--ccbin", &request.ccbin, "Judge this host compiler", "PATH", Completion::files},
          {"--python", &request.python, "Judge this Python, or the environment in this folder",
           "PATH", Completion::files},
          {"--import", &request.import_packages,
           "Also import its GPU packages, and exercise each on the GPU"},
          {"--keep", &request.keep,
           "Leave these variables as they are in every search; * is any text", "NAMES"},
          {"--timeout", &options.timeout_seconds, "Deadline for the whole run (60)", "SECONDS"}};
}

void validate_machine_options(const Options& options) {
  engine::validate_selection(options.request);
  const std::string& python = options.request.python;
  const Strings folders = os::Environment::of_this_process().entries("PATH");
  if (python.empty() || !probes::named_interpreter(os::real_files(), python, folders).empty()) {
    return;
  }
  if (os::real_files().is_folder(python)) {
    throw InputError(formatted("--python names a folder with no Python environment: {}", python));
  }
  throw InputError(formatted("--python names no program: {}", python));
}

int parse_architecture(const std::string& text) {
  std::string number = lowercase(text);
  for (const std::string_view noise : {"sm_", "sm", "compute_", "."}) {
    number = replace_all(number, noise, "");
  }
  if (number.ends_with('a') || number.ends_with('f')) number.pop_back();
  const int sm = leading_int(number).value_or(0);
  if (all_digits(number) && sm >= 10 && sm <= 999) return sm;
  throw InputError(formatted("--arch takes an architecture such as sm_90 or 9.0, not '{}'", text));
}

Report examine_machine(const Options& options) {
  validate_machine_options(options);
  const auto progress = [&](std::string_view doing) {
    show_progress(options, formatted("{}...", doing));
  };
  Report report = engine::examine(options.request, deadline_of(options), progress);
  show_progress(options, "");
  stamp(report);
  return report;
}

Command check_command(Options& options) {
  OptionList list = machine_options(options);
  list.push_back(strict_option(options));
  return {.name = "check",
          .description = "Diagnose this machine, as this shell sees it (the default)",
          .options = list,
          .formats = usual_formats(),
          .run = [&options] { return deliver_new(examine_machine(options), options); }};
}

}  // namespace doctor::commands
