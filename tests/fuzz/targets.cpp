// Every parser, for libFuzzer. DOCTOR_FUZZ_TARGET names the one to run; without it, this lists
// them. Only InputError may come out of a target.
#include <cstdlib>
#include <map>

#include "checks/log/log_explanation.hpp"
#include "commands/config.hpp"
#include "engine/assessment.hpp"
#include "engine/comparison.hpp"
#include "fleet/digest.hpp"
#include "fleet/network/record_file.hpp"
#include "fleet/summary.hpp"
#include "formats/cdi.hpp"
#include "formats/loader_cache.hpp"
#include "formats/package_lists.hpp"
#include "formats/python_metadata.hpp"
#include "formats/startup_script.hpp"
#include "formats/toolkit_text.hpp"
#include "json_mutator.hpp"
#include "knowledge/causes/validation.hpp"
#include "knowledge/credentials.hpp"
#include "logs/log_reader.hpp"
#include "logs/name_reader.hpp"
#include "os/environment.hpp"
#include "os/streams.hpp"
#include "output/pasted_report.hpp"
#include "output/redaction.hpp"
#include "output/render.hpp"
#include "probes/kernel/kernel_log.hpp"
#include "probes/node/nccl_log.hpp"
#include "readers.hpp"
#include "util/node_set.hpp"
#include "util/path.hpp"
#include "util/requirement.hpp"
#include "util/shell_literals.hpp"

namespace doctor::fuzz {
namespace {

void render_all(const Report& report) {
  using output::Format;
  for (const Format format : {Format::text, Format::json, Format::markdown}) {
    output::render(report, format, {});
  }
}

void cdi(std::string_view text) { formats::parse_cdi_file(text); }

void system_files(std::string_view text) {
  formats::enabled_sources(text);
  formats::each_debian_package(
      text, [](std::string_view) { return true; }, [](std::string_view, std::string_view) {});
  formats::compiler_limits(text);
  formats::declared_attributes(text);
  formats::parse_dry_run(text);
  formats::cl_banner(text);
  formats::parse_loader_cache(text);
}

void startup_script(std::string_view text) {
  formats::assignments_in(text, "/etc/profile.d", {{"HOME", "/home/user"}, {"PATH", "/usr/bin"}});
}

void python_metadata(std::string_view text) {
  const formats::MarkerValues values{{"sys_platform", "linux"}, {"python_version", "3.12"}};
  formats::marker_holds(text, values);
  formats::read_requirements(text, values);
  formats::read_package_record(text);
}

// A requirement, and on the next line a version.
void requirement(std::string_view text) {
  const Requirement wanted(before(text, "\n"));
  const std::string_view version = after(text, "\n");
  wanted.allows(version);
  wanted.wants_newer_than(version);
  name_for_cuda(wanted.str(), cuda_major_in_name(wanted.name).value_or(12));
  if (compare_releases(version, version) != 0) std::abort();
}

void node_set(std::string_view text) {
  Strings names = expand_node_set(text);
  if (names.size() > 500) return;
  Strings again = expand_node_set(fold_node_set(names));
  std::ranges::sort(names);
  std::ranges::sort(again);
  if (names != again) std::abort();
}

// With the readers of ibstat, of nvidia-smi and of package lists.
void log(std::string_view bytes) {
  logs::Reading reading = logs::reading_of(decoded_text(bytes));
  output::render(logs::report_of(checks::explanation_of_logs(std::move(reading))),
                 output::Format::text, {});
}

// These two alone, as the whole scanner is too slow to get deep into them.
template <class Reader>
void dump(std::string_view text) {
  Reader reader;
  for (const std::string_view line : lines_of(text)) reader.read_line(line);
  reader.finish();
}

void node_logs(std::string_view text) {
  NcclLog found;
  probes::read_nccl_log(text, found);
  probes::gpu_messages(text);
}

void digest(std::string_view text) {
  std::string json(text);
  fleet::Collection collection{.nodes = {fleet::digest_report(json).node}};
  render_all(fleet::summarize(collection));
}

void network_record(std::string_view text) {
  const std::string folder = os::Environment::of_this_process().value("DOCTOR_FUZZ_FOLDER");
  os::replace_file(path::join(folder, fleet::network_record_file), text, os::Durability::none);
  fleet::Collection collection{.networks = fleet::load_network_records(folder)};
  fleet::drop_superseded(collection.networks);
  render_all(fleet::summarize(collection));
}

void report(std::string_view bytes) {
  const Report saved = output::report_in(bytes);
  render_all(saved);
  if (saved.record.facts.find<Request>() == nullptr && !saved.command) return;
  const Report again = engine::assess(saved.record);
  engine::compare(saved, again);
  output::render(output::redacted(again), output::Format::text, {});
}

void config(std::string_view bytes) { commands::parse_config("config.toml", bytes); }

void site_rule(std::string_view text) {
  knowledge::causes::validate(knowledge::causes::read_cause_file("causes/own.toml", text, true));
}

void credentials(std::string_view text) { knowledge::without_credentials(text); }

void names(std::string_view text) {
  logs::NameReader reader;
  reader.begin_file();
  reader.feed(text);
  reader.read_surroundings(text);
}

// A command in which no text is changed must stay as it is.
void shell_command(std::string_view text) {
  const auto keep = [](const std::string&, std::string_view) { return std::vector<WordPart>{}; };
  for (const Shell shell : {Shell::bash, Shell::fish, Shell::csh, Shell::powershell, Shell::cmd}) {
    if (with_literals_rewritten(shell, text, keep) != text) std::abort();
  }
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string, Target> targets{
      {"archive", archive},
      {"cdi", cdi},
      {"config", config},
      {"credentials", credentials},
      {"digest", digest},
      {"elf", elf},
      {"fatbin", fatbin},
      {"log", log},
      // The same reader, with seeds that are dumps of ibstat and nvidia-smi.
      {"log_dumps", log},
      {"names", names},
      {"network_record", network_record},
      {"node_logs", node_logs},
      {"node_set", node_set},
      {"notebook", notebook},
      {"packed", packed},
      {"pe", pe},
      {"ports", dump<logs::PortReader>},
      {"python_metadata", python_metadata},
      {"report", report},
      {"requirement", requirement},
      {"shell_command", shell_command},
      {"site_rule", site_rule},
      {"smi", dump<logs::SmiReader>},
      {"startup_script", startup_script},
      {"system_files", system_files},
  };
  const auto found = targets.find(os::Environment::of_this_process().value("DOCTOR_FUZZ_TARGET"));
  if (found != targets.end()) return found->second;
  for (const auto& [name, target] : targets) os::write_output(name + "\n");
  std::_Exit(0);
}

}  // namespace
}  // namespace doctor::fuzz

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  if (size == 0 || data[0] != '{' || seed % 4 == 0) return LLVMFuzzerMutate(data, size, room);
  try {
    doctor::Json json = doctor::parse_json({data, size});
    std::mt19937 random(seed);
    doctor::fuzz::change_values(json, random, 20 + seed % 100);
    return doctor::json_text(json).copy(data, room);
  } catch (const doctor::InputError&) {
    return LLVMFuzzerMutate(data, size, room);
  }
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const doctor::fuzz::Target target = doctor::fuzz::chosen_target();
  try {
    target({data, size});
  } catch (const doctor::InputError&) {
    return 0;
  }
  return 0;
}
