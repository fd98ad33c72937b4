#include <fstream>
#include <set>

#include "checks/log/other_shells.hpp"
#include "lab/every_fix.hpp"
#include "util/json.hpp"

namespace doctor::testing {
namespace {

std::set<std::string> commands_in(const std::vector<RenderedFix>& fixes) {
  std::set<std::string> commands;
  for (const RenderedFix& each : fixes) {
    commands.insert(each.fix.commands.begin(), each.fix.commands.end());
  }
  MESSAGE(commands.size(), " distinct commands");
  return commands;
}

// Each stands in a block of its own, before a comment that ends any open quote with an error.
void check_that_it_parses(const std::string& program, std::string_view opening,
                          std::string_view closing) {
  const std::string path = program_path(program);
  const TempDir dir;
  const auto parses = [&](const std::set<std::string>& commands) {
    std::string script;
    for (const std::string& command : commands) {
      script += formatted("{}\n{}\n# ' ) \" )\n{}\n", opening, command, closing);
    }
    return run_program({path, "-n", dir.file("script", script)},
                       {{"HOME", dir.path()}, {"value", "x"}})
               .code == 0;
  };
  CHECK(!parses({"echo 'a"}));
  CHECK(!parses({"kill <pid>"}));
  const auto commands = commands_in(every_fix(shell_of_program(program).value(), false));
  if (parses(commands)) return;
  for (const std::string& command : commands) CHECK_MESSAGE(parses({command}), command);
}

TEST_CASE("zsh parses every fix") { check_that_it_parses("zsh", "{", "}"); }
TEST_CASE("fish parses every fix") { check_that_it_parses("fish", "begin", "end"); }
TEST_CASE("tcsh parses every fix") { check_that_it_parses("tcsh", "", ""); }
TEST_CASE("bash parses every fix") { check_that_it_parses("bash", "{", "}"); }

TEST_CASE("PowerShell parses every fix, for Windows and for Linux") {
  const TempDir dir;
  std::string lines = "a 'broken line\n";
  for (const bool on_windows : {true, false}) {
    for (const std::string& command : commands_in(every_fix(Shell::powershell, on_windows))) {
      lines += command + "\n";
    }
  }
  const Outcome outcome = run_powershell(formatted(R"(
foreach ($line in Get-Content {}) {{
  $errors = $null
  $null = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
  if ($errors) {{ $line }}
}})",
                                                   dir.file("lines", lines)));
  CHECK(outcome.output == "a 'broken line\n");
}

// cmd can't parse a line without running it.
TEST_CASE("no fix for cmd holds another shell's syntax") {
  for (const RenderedFix& each : every_fix(Shell::cmd, true)) {
    if (each.fix.description.ends_with("in PowerShell.")) continue;
    for (const std::string& command : each.fix.commands) {
      std::string unquoted;
      const Strings parts = split(command + " ", '"');
      for (std::size_t i = 0; i < parts.size(); i += 2) unquoted += parts[i];
      CHECK_MESSAGE(parts.size() % 2 == 1, command);
      CHECK_MESSAGE(!contains_any(unquoted, {"'", "$", "<", ">=", "export ", "sudo ", "; "}),
                    command);
    }
  }
}

TEST_CASE("bash's words mean the same in the other shells") {
  const TempDir dir;
  const Variables variables{
      {"PATH", "/usr/bin:/bin"}, {"HOME", dir.path()}, {"OLD", "x y"}, {"GONE", "1"}};
  const Fix original{.commands = {R"(export A="/new dir${OLD:+:$OLD}${EMPTY:+:$EMPTY}")",
                                  "export B='1;2'", R"x(export C="$(echo 'a"b')")x", "unset GONE",
                                  "D=4 printenv A B C D GONE",
                                  "echo $(echo e) /no*where 2>/dev/null"}};
  const std::string expected = "/new dir:x y\n1;2\na\"b\n4\ne /no*where\n";
  for (const std::string& program : words_of("bash fish tcsh")) {
    Fix fix = original;
    checks::spell_for_shell(shell_of_program(program).value(), false, fix);
    const std::string script = dir.file("script", join(fix.commands, "\n") + "\n");
    const std::string shell = program_path(program);
    CHECK_MESSAGE(run_program({shell, script}, variables).output == expected, program);
  }
}

void check_gpu_is_named(const Strings& words) {
  const auto changes_gpu = [](const std::string& word) {
    return is_one_of(
        word, {"-r", "--gpu-reset", "-mig", "-c", "-pm", "-e", "-cgi", "-dgi", "-dm", "-pl"});
  };
  if (has(words, "install") || has(words, "nvlink")) return;
  const auto tool = std::ranges::find(words, "nvidia-smi");
  if (std::none_of(tool, words.end(), changes_gpu)) return;
  const auto option = std::find(tool, words.end(), "-i");
  REQUIRE(words.end() - option > 1);
  CHECK(!all_digits(option[1]));
}

// What goes or is overwritten is named in the words, or at least stands in the command as it is.
void check_loss_is_named(const Strings& words, const std::string& description) {
  bool removes = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "&&") removes = false;
    CHECK(word != "autoremove");
    if (removes) CHECK(!contains_any(word, {"*", "^"}));
    if (word == ">") CHECK_CONTAINS(description, trim(words.at(i + 1), "'"));
    removes |= is_one_of(word, {"rm", "purge", "remove", "uninstall", "-R"});
  }
}

void check_nothing_goes_first(const Fix& fix) {
  const std::string all = join(fix.commands, "\n");
  for (const char* removal : {"uninstall", " remove ", " purge "}) {
    if (!contains(after(all, removal), " install ")) continue;
    CHECK(contains_any(before(all, removal),
                       {" install ", " add ", " download ", " reinstall ", " -Sw "}));
  }
}

void write_for_installers(const std::vector<RenderedFix>& fixes) {
  std::ofstream file(build_path("fix-commands.jsonl"));
  for (const RenderedFix& each : fixes) {
    for (const std::string& command : each.is_of_made_up_packages ? Strings{} : each.fix.commands) {
      Json line{{"command", command}, {"where", each.where}};
      if (!is_one_of(each.system, {"", "unknown 1"}) && !contains(command, "conda ")) {
        line["system"] = before(each.system, " ");
        line["release"] = after(each.system, " ");
      }
      if (contains_any(each.fix.description, {"Jetson", "JetPack"})) line["system"] = "jetson";
      if (contains(each.fix.description, "repository")) line["repository"] = "nvidia";
      file << json_text(line) << "\n";
    }
  }
}

// It also writes the commands that ./dev installers tries.
TEST_CASE("no fix changes a GPU by its number, loses what it does not name, or removes first") {
  const std::vector<RenderedFix> fixes = every_fix(Shell::bash, false);
  for (const RenderedFix& each : fixes) {
    INFO(each.where, ": ", each.fix.description, "\n", join(each.fix.commands, "\n"));
    check_nothing_goes_first(each.fix);
    for (const std::string& command : each.fix.commands) {
      CHECK(!contains_any(command, {"{branch}", "{release", "{kernel}", "{major}", "{cpu}"}));
      check_gpu_is_named(words_of(command));
      check_loss_is_named(words_of(command), each.fix.description);
    }
  }
  write_for_installers(fixes);
}

}  // namespace
}  // namespace doctor::testing
