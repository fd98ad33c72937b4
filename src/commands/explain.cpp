#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "knowledge/causes.hpp"
#include "logs/confirmation.hpp"
#include "os/streams.hpp"
#include "util/error.hpp"

namespace doctor::commands {
namespace {

int show_manual_page(const Options& options) {
  Report report{.kind = ReportKind::explain};
  report.manual = knowledge::manual_page(options.cause);
  if (!report.manual) {
    throw InputError(
        formatted("there is no cause named '{}'{}\n'cuda-doctor list causes' shows them all",
                  options.cause, suggestion(options.cause, knowledge::cause_ids())));
  }
  stamp(report);
  deliver(report, options);
  return exit_ok;
}

/// An error typed on the command line: 803, CUDA_ERROR_NO_DEVICE, "Xid 79" or a whole message.
std::vector<logs::MatchGroup> read_typed_error(const Strings& words) {
  const std::string text = join(words, " ");
  const bool looks_like_path = !contains(text, " ") && contains_any(text, {"/", "\\", "."});
  if (looks_like_path || trim(text).empty()) return {};
  return logs::match_groups_in(all_digits(text) ? "CUDA error " + text : text);
}

std::vector<logs::MatchGroup> read_input(const Strings& words) {
  if (words.empty() && os::input_is_terminal())
    throw InputError(
        "explain needs a log: name a file or an error, pipe one in, or give - and paste it");
  const std::string path = words.empty() ? "-" : words.front();
  NextPiece log;
  try {
    log = os::read_in_pieces(path);
  } catch (const InputError&) {
    auto typed = read_typed_error(words);
    if (typed.empty()) throw;
    return typed;
  }
  if (words.size() > 1)
    throw InputError("explain reads one log; for several, try: cat LOGS | cuda-doctor explain");
  return logs::read_log(log);
}

}  // namespace

int run_explain(const Options& options) {
  if (!options.cause.empty()) return show_manual_page(options);
  const logs::Explanation explanation = logs::rank(read_input(options.arguments));
  Report report = !options.offline && logs::machine_can_decide(explanation)
                      ? logs::report_against(explanation, examine_machine(options))
                      : logs::report_of(explanation);
  knowledge::put_site_fixes_first(report.findings);
  stamp(report);
  deliver(report, options);
  return exit_code_of(report.status, options.strict);
}

}  // namespace doctor::commands
