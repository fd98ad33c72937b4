#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "engine/examination.hpp"
#include "engine/selection.hpp"
#include "knowledge/causes.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "util/error.hpp"

namespace doctor::commands {

Report examine_machine(const Options& options) {
  engine::validate_selection(options.request);
  const std::string& python = options.request.python;
  if (!python.empty() &&
      os::real_files()
          .find_program(python, os::Environment::of_this_process().entries("PATH"))
          .empty()) {
    throw InputError(formatted("--python names no program: {}", python));
  }
  const bool show_progress = wants_progress(options);
  const auto progress = [&](std::string_view doing) {
    if (show_progress)
      os::write_errors(formatted("\r\x1b[K{}{}\r", doing, doing.empty() ? "" : "..."));
  };
  Report report = engine::examine(options.request, Deadline(options.timeout()), progress);
  progress("");
  stamp(report);
  return report;
}

int run_check(const Options& options) {
  Report report = examine_machine(options);
  knowledge::put_site_fixes_first(report.findings);
  deliver(report, options);
  return exit_code_of(report.status, options.strict);
}

}  // namespace doctor::commands
