#include <memory>

#include "checks/log/log_explanation.hpp"
#include "commands/check.hpp"
#include "commands/log_input.hpp"
#include "commands/output.hpp"
#include "commands/time_limit.hpp"
#include "engine/examination.hpp"
#include "knowledge/causes.hpp"
#include "logs/confirmation.hpp"
#include "logs/log_reader.hpp"
#include "logs/ranking.hpp"
#include "model/facts/all.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::commands {
namespace {

struct ExplainOptions {
  Strings log;
  std::string cause;
  bool offline = false;
};

Report manual_report(const std::string& cause) {
  Report report{.kind = ReportKind::explain, .manual = knowledge::manual_page(cause)};
  if (report.manual) return report;
  throw InputError(
      formatted("there is no cause named '{}'{}\n'cuda-doctor list causes' shows them all; a "
                "site's own need --rules",
                cause, suggestion(cause, knowledge::cause_ids())));
}

/// An error typed on the command line: 803, CUDA_ERROR_NO_DEVICE, "Xid 79" or a whole message.
logs::Reading read_typed_error(const Strings& words) {
  const auto exists = [](const std::string& word) { return os::real_files().exists(word); };
  const auto looks_like_path = [](const std::string& word) {
    return word == "-" || (!contains(word, " ") && contains_any(word, {"/", "\\", "."}));
  };
  std::string text = join(words, " ");
  if (exists(words.front()) || looks_like_path(words.front()) || trim(text).empty()) return {};
  if (all_digits(text)) text = "CUDA error " + text;
  return logs::reading_of(text);
}

LogInput read_input(const Strings& words) {
  if (words.empty() && os::input_is_terminal()) {
    throw InputError(
        "explain needs a log: name a file or an error, pipe one in, or give - and paste it");
  }
  if (words.empty()) return read_logs({"-"});
  logs::Reading typed = read_typed_error(words);
  return typed.groups.empty() ? read_logs(words) : LogInput{std::move(typed)};
}

bool is_of_another_system(const LogSummary& log) {
  const std::string system = value_in(log.machine, "os");
  return !system.empty() && (system == "windows") != os::on_windows;
}

checks::LogReader this_reader(const Options& options) {
  const Facts facts = engine::observe(FactMask().set(fact_id<Session>), deadline_of(options));
  return {facts.get<Session>().value_or({}).shell, os::on_windows};
}

// A machine with no container engine has not written an engine's log.
bool has_engine(const Options& options) {
  const Facts facts = engine::observe(FactMask().set(fact_id<ContainerHost>),
                                      deadline_of(options).at_most(Milliseconds(5000)));
  return !facts.get<ContainerHost>().value_or({}).engines.empty();
}

Report explained(const Options& options, const ExplainOptions& own) {
  if (!own.cause.empty()) return manual_report(own.cause);
  LogInput input = read_input(own.log);
  logs::Explanation explanation = checks::explanation_of_logs(
      std::move(input.reading), own.offline ? checks::LogReader{} : this_reader(options));
  explanation.unexplained |= !input.is_whole;
  if (own.offline || !logs::machine_can_decide(explanation) ||
      is_of_another_system(explanation.log.value_or(LogSummary{}))) {
    return logs::report_of(explanation);
  }
  Options asked = options;
  const auto need = logs::need_to_confirm(explanation);
  if (need && !asked.request.need && (need != Capability::containers || has_engine(options))) {
    asked.request.need = {{Capability::run, *need}};
  }
  return logs::report_against(explanation, examine_machine(asked));
}

}  // namespace

Command explain_command(Options& options) {
  const auto own = std::make_shared<ExplainOptions>();
  OptionList list{
      {"log", &own->log,
       "Files or folders, - for standard input, or an error such as 803 or \"Xid 79\"", "FILE",
       Completion::files},
      {"--offline", &own->offline, "Judge the log alone, and leave this machine out of it"}};
  append(list, machine_options(options));
  list.push_back(
      {"--cause", &own->cause, "Print this cause's manual page", "ID", Completion::causes});
  return {.name = "explain",
          .description = "Name the root cause behind an error log, code or Xid",
          .options = list,
          .formats = usual_formats(),
          .run = [&options, own] { return deliver_new(explained(options, *own), options); }};
}

}  // namespace doctor::commands
