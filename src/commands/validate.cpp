#include "commands/validate.hpp"

#include <future>
#include <map>
#include <memory>

#include "commands/baseline.hpp"
#include "commands/config.hpp"
#include "commands/output.hpp"
#include "commands/saved_report.hpp"
#include "commands/time_limit.hpp"
#include "engine/examination.hpp"
#include "engine/network_node.hpp"
#include "engine/selection.hpp"
#include "fleet/launchers.hpp"
#include "model/unknown_values.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "output/pasted_report.hpp"
#include "util/error.hpp"
#include "util/format.hpp"

namespace doctor::commands {
namespace {

struct ValidateOptions {
  std::string config;
  std::string baseline;
  std::string nccl;
  Keywords gpus;
  int expect_gpus = 0;
  bool remove_own_file = false;
  bool serves_network = false;
};

double parse_duration(const std::string& text) {
  const std::map<std::string, double> seconds_in{{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto unit = seconds_in.find(text.substr(digits));
  const int number = leading_int(text).value_or(0);
  if (number > 0 && unit != seconds_in.end()) return number * unit->second;
  throw InputError(formatted("--duration takes a time such as 90, 90s, 10m or 2h, not '{}'", text));
}

struct FileBytes {
  std::string config;
  std::string baseline;
};

FileBytes read_files(const ValidateOptions& own) {
  FileBytes bytes;
  if (!own.baseline.empty()) {
    bytes.baseline = os::read_whole(own.baseline, output::largest_report_bytes);
  }
  if (own.config == "-" && own.baseline == "-") {
    return {std::string(before(bytes.baseline, between_sent_files)),
            std::string(after(bytes.baseline, between_sent_files))};
  }
  if (!own.config.empty()) bytes.config = os::read_whole(own.config, largest_config_bytes);
  return bytes;
}

// The option comes first, then the config, then the scheduler's count.
void set_gpu_count(Expectations& expect, const ValidateOptions& own) {
  if (own.expect_gpus > 0) expect.gpus = own.expect_gpus;
  const std::string least = os::Environment::of_this_process().value(fleet::min_gpus_variable);
  if (expect.gpus || least.empty()) return;
  expect.gpus = leading_int(least);
  expect.more_gpus_allowed = true;
  if (!all_digits(least) || expect.gpus.value_or(0) == 0) {
    throw InputError(
        formatted("{} takes a number above 0, not '{}'", fleet::min_gpus_variable, least));
  }
}

Report validate_with_progress(const Request& request, const Validation& validation,
                              const Options& options) {
  std::string outlook;
  if (validation.level == Level::burn) {
    os::defer_interrupt();
    outlook =
        formatted(" of about {:.0f}; Ctrl-C gives the report so far", validation.burn_seconds);
  }
  const Deadline deadline =
      options.timeout_seconds ? deadline_of(options) : Deadline(time_for_validation(options));
  const auto start = Clock::now();
  auto work = std::async(std::launch::async, [&] { return engine::validate(request, deadline); });
  while (work.wait_for(Milliseconds(500)) != std::future_status::ready) {
    const auto seconds = ms_since(start) / 1000;
    show_progress(options, formatted("{} test: {} s{}", validation.level, seconds, outlook));
  }
  show_progress(options, "");
  return work.get();
}

Report validated(const Options& options, const ValidateOptions& own) {
  if (own.remove_own_file) os::remove_at_exit(os::real_files().real_path(os::own_executable()));
  Request request = options.request;
  Validation& validation = request.validation.emplace(extent_of(options));
  validation.gpus.assign(own.gpus.begin(), own.gpus.end());
  validation.nccl = own.nccl;
  if (!own.nccl.empty() && !os::real_files().exists(own.nccl)) {
    throw InputError(formatted("--nccl names {}, and there is no such file or folder", own.nccl));
  }
  // A worker that hangs on this file would look like a fault of the node.
  if (!own.nccl.empty()) os::real_files().text(own.nccl, 1);
  if (own.serves_network) {
    engine::serve_network_test(request);
    os::exit_now(0);
  }
  const FileBytes bytes = read_files(own);
  if (!own.config.empty()) validation.expect = parse_config(own.config, bytes.config);
  set_gpu_count(validation.expect, own);
  Baseline baseline;
  if (!own.baseline.empty()) {
    baseline = baseline_in(own.baseline, parse_report(own.baseline, bytes.baseline));
  }
  validation.expect.baseline = baseline.gpus;
  engine::validate_selection(request);

  Report report = validate_with_progress(request, validation, options);
  for (const std::string& remark : baseline.remarks) {
    if (!report.remarks) report.remarks.emplace();
    report.remarks->push_back(remark);
  }
  // The comparison that was asked for did not take place.
  if (baseline.lacks_a_gpu && baseline.gpus.empty()) withhold_pass(report);
  return report;
}

}  // namespace

Validation extent_of(const Options& options) {
  if (options.duration.empty()) return {.level = options.level.value_or(Level::quick)};
  if (options.level.value_or(Level::burn) != Level::burn) {
    throw InputError("--duration goes with --level burn");
  }
  return {.level = Level::burn, .burn_seconds = parse_duration(options.duration)};
}

Option level_option(Options& options) {
  return {"--level", choice_of<Level>(&options.level), "How far to test (quick)"};
}

Milliseconds time_for_validation(const Options& options) {
  using std::chrono::seconds;
  if (options.timeout_seconds) return options.timeout();
  const Validation validation = extent_of(options);
  if (validation.level == Level::passive) return seconds(20);
  if (validation.level == Level::quick) return seconds(60);
  if (validation.level == Level::standard) return seconds(180);
  return seconds(180 + static_cast<std::int64_t>(validation.burn_seconds));
}

Command validate_command(Options& options) {
  using enum output::Format;
  const auto own = std::make_shared<ValidateOptions>();
  Request& request = options.request;
  const OptionList list{
      level_option(options),
      {"--duration", &options.duration, "How long to burn, such as 90s or 10m (60s)", "TIME"},
      {"--expect-gpus", Count{&own->expect_gpus, 1024}, "How many GPUs the node should have", "N"},
      {"--gpus", &own->gpus,
       "Put load on these GPUs: indices, PCI addresses, UUIDs, serials, or all", "LIST"},
      {"--config", &own->config, "A TOML file of expectations, thresholds and waivers", "FILE",
       Completion::files},
      {"--baseline", &own->baseline, "A known-good report to compare the rates with", "REPORT",
       Completion::files},
      {"--nccl", &own->nccl, "The libnccl.so.2 to test with; else the loader's, or Python's",
       "PATH", Completion::files},
      {"--only", &request.only, "Judge only these checks or areas", "IDS", Completion::checks},
      {"--skip", &request.skip, "Leave out these checks or areas", "IDS", Completion::checks},
      {"--timeout", &options.timeout_seconds,
       "Deadline for the whole run; by default what suits the level", "SECONDS"},
      strict_option(options),
      {"--redact", &options.redact,
       "Hide user name, host name, UUIDs and serials in JSON and Markdown"},
      // For a copy that `fleet run --broadcast` has sent.
      {"--remove-own-file", &own->remove_own_file},
      // For the nodes of `fleet run --network`.
      {"--serve-network", &own->serves_network}};
  return {.name = "validate",
          .description = "Give a verdict on a GPU node: health, memory, bandwidth and compute",
          .options = list,
          .formats = usual_formats({nagios, npd, prometheus, junit}),
          .run = [&options, own] { return deliver_new(validated(options, *own), options); }};
}

}  // namespace doctor::commands
