// The only file that includes CLI11, which is slow to compile.
#include "commands/options.hpp"

#include <CLI/CLI.hpp>

#include "os/streams.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::commands {
namespace {

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "cuda-doctor " DOCTOR_VERSION);
    app_.require_subcommand(0, 1);
    app_.allow_extras();
    app_.footer(
        "Exit codes: 0 all that is needed works; 1 something does not; 2 wrong usage "
        "or\nunreadable input; 3 no "
        "verdict could be reached.");
    add_check_options(app_);

    add_check_options(
        command(Command::check, "Diagnose this machine, as this shell sees it (the default)"));

    CLI::App& env =
        command(Command::env, "Print the proven fixes, for eval \"$(cuda-doctor env)\"");
    env.add_option("--shell", options_.shell, "The syntax to print; by default, that of your shell")
        ->check(CLI::IsMember({"bash", "zsh", "fish", "csh", "powershell", "cmd"}));
    add_machine_options(env);
    add_terminal_options(env);

    CLI::App& explain =
        command(Command::explain, "Name the root cause behind an error log, code or Xid");
    explain
        .add_option("log", options_.arguments,
                    "A file, - for standard input, or an error such as 803 or \"Xid 79\"")
        ->type_name("FILE");
    explain.add_flag("--offline", options_.offline,
                     "Judge the log alone, and leave this machine out of it");
    add_machine_options(explain);
    explain.add_option("--cause", options_.cause, "Print this cause's manual page")
        ->type_name("ID");
    add_output_options(explain);

    CLI::App& inspect =
        command(Command::inspect,
                "Say which GPUs a binary, library or wheel can run on, and what it needs");
    inspect
        .add_option("files", options_.arguments,
                    "Programs, libraries, objects, cubins, PTX, fatbins, wheels or folders")
        ->type_name("FILE")
        ->required();
    add_list(inspect, "--arch", options_.architectures,
             "Judge for this GPU, such as sm_90, and not for this machine's")
        ->type_name("ARCH");
    inspect
        .add_option("--timeout", options_.timeout_seconds, "Deadline for asking the driver (60)")
        ->type_name("SECONDS");
    inspect.add_flag("--strict", options_.strict, "Warnings fail too");
    add_output_options(inspect);

    CLI::App& show = command(Command::show, "Render a saved report");
    show.add_option("report", options_.arguments,
                    "A JSON report, or text that holds one; - for standard input")
        ->type_name("FILE")
        ->required()
        ->expected(1);
    show.add_flag("--rejudge", options_.rejudge,
                  "Run today's checks on its facts; touches nothing on this machine");
    add_output_options(show);

    CLI::App& diff =
        command(Command::diff, "Say what differs between two reports, what matters first");
    diff.add_option("reports", options_.arguments, "The two reports, A and B")
        ->type_name("FILE")
        ->required()
        ->expected(2);
    add_output_options(diff);

    CLI::App& validate = command(
        Command::validate, "Give a verdict on a GPU node: health, memory, bandwidth and compute");
    add_level(validate);
    validate
        .add_option("--duration", options_.duration, "How long to burn, such as 90s or 10m (60s)")
        ->type_name("TIME");
    validate
        .add_option("--expect-gpus", options_.expect_gpus, "How many GPUs the node should have")
        ->check(CLI::Range(1, 1024))
        ->type_name("N");
    validate
        .add_option("--config", options_.config,
                    "A TOML file of expectations, thresholds and waivers")
        ->type_name("FILE");
    validate
        .add_option("--baseline", options_.baseline,
                    "A known-good report to compare the rates with")
        ->type_name("REPORT");
    add_list(validate, "--only", options_.request.only, "Judge only these checks or areas")
        ->type_name("IDS");
    add_list(validate, "--skip", options_.request.skip, "Leave out these checks or areas")
        ->type_name("IDS");
    validate
        .add_option("--timeout", options_.timeout_seconds,
                    "Deadline for the whole run; by default what suits the level")
        ->type_name("SECONDS");
    validate.add_flag("--strict", options_.strict, "Warnings fail too");
    validate.add_flag_callback(
        "--redact", [this] { options_.redact = true; },
        "Hide user name, host name and UUIDs in JSON and Markdown");
    // For a copy that `fleet run --broadcast` has sent.
    validate.add_flag("--remove-own-file", options_.remove_own_file)->group("");
    add_output_options(validate, {"nagios", "npd", "prometheus", "junit"});

    add_fleet_commands(
        *app_.add_subcommand("fleet", "Validate many nodes, and compare their reports")
             ->require_subcommand(1));

    CLI::App& list = command(Command::list, "List the ids of checks or causes, each with one line");
    list.add_option("what", options_.arguments, "Which to list")
        ->required()
        ->expected(1)
        ->check(CLI::IsMember({"checks", "causes"}));
    add_output_options(list);

    for (CLI::App* each : {&env, &explain, &inspect, &show, &validate, &list}) add_rules(*each);
  }

  const CLI::App& app() const { return app_; }

  std::optional<Options> parse(Strings words) {
    std::reverse(words.begin(), words.end());
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      std::ostringstream text;
      app_.exit(request, text, text);
      os::write_output(text.str());
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw InputError(formatted("{}\n'cuda-doctor --help' shows the usage", error.what()));
    }
    const CLI::App* chosen = &app_;
    while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
    refuse_leftovers(*chosen);
    const std::string name = chosen->get_name() == "run" ? "fleet-run" : chosen->get_name();
    options_.command = enum_named<Command>(name).value_or(Command::check);
    if (!(options_.timeout_seconds > 0 && options_.timeout_seconds <= 1e6))
      throw InputError("--timeout takes a number of seconds above 0");
    if (json_ && !is_one_of(options_.format, {"", "json"}))
      throw InputError("--json contradicts --format " + options_.format);
    const CLI::Option* timeout = chosen->get_option_no_throw("--timeout");
    options_.timeout_given =
        app_.count("--timeout") > 0 || (timeout != nullptr && timeout->count() > 0);
    if (json_) options_.format = "json";
    for (const std::string& name : needs_) {
      if (!options_.request.need) options_.request.need.emplace();
      options_.request.need->push_back(enum_named<Capability>(name).value_or(Capability::run));
    }
    return options_;
  }

 private:
  CLI::App& command(Command name, const std::string& description) {
    return *app_.add_subcommand(name_of(name), description);
  }

  template <class List>
  static CLI::Option* add_list(CLI::App& app, const std::string& name, List& into,
                               const std::string& help) {
    return app.add_option(name, into, help)->delimiter(',')->allow_extra_args(false);
  }

  void add_machine_options(CLI::App& app) {
    Request& request = options_.request;
    add_list(app, "--need", needs_,
             "What must work for exit 0; by default run, and what else is set up here")
        ->check(CLI::IsMember({"run", "build", "python"}));
    app.add_flag("--quick", request.quick,
                 "Driver, devices and the embedded kernel only; no compilers");
    add_list(app, "--only", request.only, "Run only these checks or areas, comma-separated")
        ->type_name("IDS");
    add_list(app, "--skip", request.skip, "Leave out these checks or areas")->type_name("IDS");
    app.add_option("--cuda-home", request.cuda_home, "Judge this toolkit")->type_name("DIR");
    app.add_option("--ccbin", request.ccbin, "Judge this host compiler")->type_name("PATH");
    app.add_option("--python", request.python, "Judge this Python interpreter")->type_name("EXE");
    app.add_flag("--import", request.import_packages,
                 "Also import its GPU packages, and run a kernel through each");
    app.add_option("--timeout", options_.timeout_seconds, "Deadline for the whole run (60)")
        ->type_name("SECONDS");
  }

  void add_level(CLI::App& app) {
    app.add_option("--level", options_.level, "How far to test (quick)")
        ->check(CLI::IsMember({"passive", "quick", "standard", "burn"}));
  }

  void add_terminal_options(CLI::App& app) {
    app.add_flag("-v,--verbose", options_.verbose, "Show every check and every detail");
    app.add_flag("-q,--quiet", options_.quiet, "Show only the verdict");
    app.add_option("--color", options_.color, "When to use colour")
        ->check(CLI::IsMember({"auto", "always", "never"}));
  }

  void add_fleet_commands(CLI::App& parent) {
    FleetOptions& fleet = options_.fleet;
    CLI::App& run = *parent.add_subcommand(
        "run", "Validate nodes through Slurm or ClusterShell; options after -- go to validate");
    run.add_option("--via", fleet.via, "The engine that reaches the nodes")
        ->required()
        ->check(CLI::IsMember({"slurm", "clush", "local"}));
    run.add_option("-w,--nodes", fleet.nodes, "A node set, such as gpu[001-128]")->type_name("SET");
    run.add_option("-p,--partition", fleet.partition, "The nodes of this Slurm partition")
        ->type_name("NAME");
    run.add_option("--reservation", fleet.reservation, "The nodes of this Slurm reservation")
        ->type_name("NAME");
    add_level(run);
    run.add_option("--duration", options_.duration, "How long to burn")->type_name("TIME");
    run.add_flag("--broadcast", fleet.broadcast, "Have Slurm copy this program to the nodes");
    run.add_option("--remote", fleet.remote,
                   "Where cuda-doctor is on the nodes; by default, where it is here")
        ->type_name("PATH");
    run.add_option("--reports", fleet.folder,
                   "Save each node's report in this folder (cuda-doctor-reports)")
        ->type_name("DIR");
    run.add_flag("--resume", fleet.resume, "Run only the nodes that have no report there");
    run.add_option("--fanout", fleet.fanout, "How many nodes at once (64)")
        ->check(CLI::Range(1, 256))
        ->type_name("N");
    run.add_option("--engine-option", fleet.engine_options,
                   "For srun or clush, as in --engine-option=--account=ops")
        ->type_name("OPTION")
        ->allow_extra_args(false);
    run.add_option("--timeout", options_.timeout_seconds,
                   "How long to wait for one node; by default what suits the level")
        ->type_name("SECONDS");
    run.add_option("validate-options", options_.arguments,
                   "After --: options for validate on each node")
        ->type_name("OPTION");
    CLI::App& summarize = *parent.add_subcommand(
        "summarize", "Group saved reports by cause, and find drift and outliers");
    summarize
        .add_option("paths", options_.arguments,
                    "Folders, reports, JSON Lines or kubectl logs; - for standard input")
        ->type_name("PATH")
        ->required();
    summarize.add_option("-w,--nodes,--expect", fleet.nodes, "The nodes that should have a report")
        ->type_name("SET");
    for (CLI::App* app : {&run, &summarize}) {
      app->add_flag("--strict", options_.strict, "Warnings, drift and outliers fail too");
      app->add_flag_callback(
          "--redact", [this] { options_.redact = true; },
          "Number the nodes in place of naming them");
      add_output_options(*app, {"html", "csv"});
      add_rules(*app);
    }
  }

  void add_output_options(CLI::App& app, Strings formats = {}) {
    formats.insert(formats.begin(), {"text", "json", "markdown"});
    app.add_option("--format", options_.format, "The report's format")
        ->check(CLI::IsMember(formats));
    app.add_flag("--json", json_, "Short for --format json");
    app.add_option("-o,--output", options_.output,
                   "Write the report to this file, in the format of its extension")
        ->type_name("FILE");
    app.add_flag_callback(
        "--no-redact", [this] { options_.redact = false; },
        "Keep user name, host name and UUIDs in JSON and Markdown");
    add_terminal_options(app);
  }

  void add_check_options(CLI::App& app) {
    add_machine_options(app);
    app.add_flag("--strict", options_.strict, "Warnings fail too");
    add_output_options(app);
    add_rules(app);
  }

  void add_rules(CLI::App& app) {
    app.add_option("--rules", options_.rules, "A folder of your site's own causes and fixes")
        ->type_name("DIR");
  }

  void refuse_leftovers(const CLI::App& chosen) {
    const Strings leftovers = app_.remaining(true);
    const auto* word =
        first_where(leftovers, [](const std::string& leftover) { return leftover != "--"; });
    if (word == nullptr) return;
    Strings known;
    for (const CLI::App* other : app_.get_subcommands([](const CLI::App*) { return true; }))
      known.push_back(other->get_name());
    for (const CLI::Option* option : chosen.get_options()) known.push_back(option->get_name());
    const std::string_view kind =
        word->starts_with('-') ? "option" : (&chosen == &app_ ? "command" : "argument");
    throw InputError(formatted("unknown {} '{}'{}\n'cuda-doctor --help' shows the usage", kind,
                               *word, suggestion(*word, known)));
  }

  CLI::App app_{"Tells you why CUDA does not work on this machine, and how to fix it.",
                "cuda-doctor"};
  Options options_;
  Strings needs_;
  bool json_ = false;
};

// CLI11 gives a set of choices only within the type's name, as "TEXT:{a,b}".
OptionUsage usage_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  OptionUsage usage{.choices = split(before(after(type, "{"), "}"), ','),
                    .description = option.get_description()};
  for (const std::string& name : option.get_snames()) usage.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) usage.names.push_back("--" + name);
  if (option.get_items_expected_max() > 0)
    usage.value = usage.choices.empty() ? std::string(before(type, ":")) : join(usage.choices, "|");
  return usage;
}

void add_usages(const CLI::App& parent, const std::string& prefix,
                std::vector<CommandUsage>& usages) {
  for (const CLI::App* command : parent.get_subcommands([](const CLI::App*) { return true; })) {
    usages.push_back({prefix + command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (!option->get_group().empty() && option != command->get_help_ptr())
        usages.back().options.push_back(usage_of(*option));
    }
    add_usages(*command, command->get_name() + " ", usages);
  }
}

}  // namespace

std::vector<CommandUsage> command_usages() {
  std::vector<CommandUsage> usages;
  add_usages(Parser().app(), "", usages);
  return usages;
}

std::optional<Options> parse_command_line(Strings words) {
  return Parser().parse(std::move(words));
}

}  // namespace doctor::commands
