#include <future>

#include "commands/commands.hpp"
#include "commands/config.hpp"
#include "commands/output.hpp"
#include "commands/saved_report.hpp"
#include "engine/examination.hpp"
#include "engine/selection.hpp"
#include "knowledge/causes.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "output/monitoring.hpp"
#include "util/error.hpp"

namespace doctor::commands {
namespace {

double parse_duration(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = text.substr(digits);
  const auto number = leading_int(text).value_or(0);
  if (number <= 0 || !is_one_of(unit, {"", "s", "m", "h"}))
    throw InputError(
        formatted("--duration takes a time such as 90, 90s, 10m or 2h, not '{}'", text));
  return number * (unit == "h" ? 3600.0 : (unit == "m" ? 60.0 : 1.0));
}

std::vector<BaselineGpu> load_baseline(const std::string& path) {
  std::vector<BaselineGpu> baseline;
  for (const GpuResult& gpu : load_report(path).gpus.value_or(std::vector<GpuResult>{})) {
    if (gpu.status != ReportStatus::broken && gpu.measurements.memory_copy_gb_s)
      baseline.push_back({gpu.name, gpu.measurements});
  }
  if (baseline.empty())
    throw InputError(
        formatted("{} is no baseline: it has no measurements of a sound GPU. Save one with "
                  "'cuda-doctor validate -o FILE.json'",
                  path));
  return baseline;
}

Validation extent_of(const Options& options) {
  Validation validation{.level =
                            enum_named<Level>(options.level)
                                .value_or(options.duration.empty() ? Level::quick : Level::burn)};
  if (!options.duration.empty() && validation.level != Level::burn)
    throw InputError("--duration goes with --level burn");
  if (!options.duration.empty()) validation.burn_seconds = parse_duration(options.duration);
  return validation;
}

Validation validation_of(const Options& options) {
  Validation validation = extent_of(options);
  if (!options.config.empty()) validation.expect = load_config(options.config);
  if (!options.baseline.empty()) validation.expect.baseline = load_baseline(options.baseline);
  if (options.expect_gpus > 0) validation.expect.gpus = options.expect_gpus;
  return validation;
}

}  // namespace

Milliseconds time_for_validation(const Options& options) {
  if (options.timeout_given) return options.timeout();
  const Validation validation = extent_of(options);
  constexpr int seconds[] = {20, 60, 180, 180};
  const double burn = validation.level == Level::burn ? validation.burn_seconds : 0;
  return std::chrono::seconds(seconds[static_cast<std::size_t>(validation.level)] +
                              static_cast<std::int64_t>(burn));
}

int run_validate(const Options& options) {
  if (options.remove_own_file) os::remove_at_exit(os::real_files().real_path(os::own_executable()));
  Request request = options.request;
  const Validation& validation = request.validation.emplace(validation_of(options));
  engine::validate_selection(request);
  const bool burn = validation.level == Level::burn;
  if (burn) os::defer_interrupt();
  const Deadline deadline(time_for_validation(options));
  auto running =
      std::async(std::launch::async, [&] { return engine::validate(request, deadline); });
  const bool show_progress = wants_progress(options);
  for (const auto start = Clock::now();
       running.wait_for(Milliseconds(500)) != std::future_status::ready;) {
    if (!show_progress) continue;
    os::write_errors(formatted(
        "\r\x1b[K{} test: {} s{}\r", validation.level, ms_since(start) / 1000,
        burn
            ? formatted(" of about {:.0f}; Ctrl-C gives the report so far", validation.burn_seconds)
            : ""));
  }
  if (show_progress) os::write_errors("\x1b[K");
  Report report = running.get();
  knowledge::put_site_fixes_first(report.findings);
  stamp(report);
  deliver(report, options);
  return format_of(options) == "nagios" ? output::nagios_exit_code(report.status, options.strict)
                                        : exit_code_of(report.status, options.strict);
}

}  // namespace doctor::commands
