#include "util/shell.hpp"

#include "support/support.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("real shells read back any value as it was, and run nothing in it") {
  const TempDir dir;
  const std::string trap = dir.path() + "/ran";
  const Strings values{
      "/plain:/path",
      "a  b",
      "it's",
      "\"q\" \\ \\\\",
      "$(touch " + trap + ")`touch " + trap + "`",
      "!! * ? [a] {a,b} ~ ; & | # %",
      "=x:=y",
      "line\nbreak\ttab",
      "\xff\x1b\u00e9",
      "\x01\x81\x88\r\n\n\u00e9\n",
  };
  for (const std::string& program : words_of("bash dash zsh fish tcsh")) {
    const Shell shell = shell_of_program(program).value();
    const std::string path = program_path(program);
    for (const std::string& value : values) {
      INFO(program, ": ", value);
      const std::string file = dir.file(
          "commands", set_variable_command(shell, "V", value + ":old one", "old one") + ";\n");
      std::string evaluate = formatted("eval \"$(cat {})\"", file);
      if (shell == Shell::csh) evaluate = formatted("eval \"`cat {}`\"", file);
      if (shell == Shell::fish) evaluate = formatted("eval (cat {})", file);
      const Outcome outcome =
          run_program({path, "-c", evaluate + "; /usr/bin/printenv V"},
                      {{"PATH", "/usr/bin:/bin"}, {"V", "old one"}, {"HOME", dir.path()}});
      CHECK(outcome.output == value + ":old one\n");
    }
  }
  CHECK(run_program({"/bin/ls", trap}).code != 0);
}

TEST_CASE("PowerShell reads back any value and argument as it was") {
  const TempDir dir;
  std::string script;
  std::string expected;
  for (const std::string value :
       {R"(C:\Program Files (x86)\it's)", "$env:HOME `a $(b) \u2018c\u2019", "a,b",
        "-vcvars_ver=14.38", "@x;&|"}) {
    script +=
        formatted("$env:V = 'old'\n{}\n/usr/bin/printenv V\n{} {}\n",
                  set_variable_command(Shell::powershell, "V", value + ";old", "old"),
                  shell_program(Shell::powershell, dir.script("say it", R"(printf '%s\n' "$@")")),
                  shell_word(Shell::powershell, value));
    expected += formatted("{0};old\n{0}\n", value);
  }
  CHECK(run_powershell(script).output == expected);
}

TEST_CASE("Windows shells") {
  CHECK(set_variable_command(Shell::powershell, "PATH", "C:\\it's $x;old", "old") ==
        "$env:PATH = 'C:\\it''s $x;' + $env:PATH");
  CHECK(set_variable_command(Shell::cmd, "V", "a&b%PATH%") == "set V=a^&b%^PATH%");
}

}  // namespace
}  // namespace doctor::testing
