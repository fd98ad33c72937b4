#include "output/redaction.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

/// The commands of a fix that changes a variable from `old` to `value`, after redaction.
std::string redacted_commands(Session session, const std::string& name, const std::string& old,
                              const std::string& value) {
  session.variables[name] = old;
  Report report;
  report.record.facts.set(session);
  report.findings = {
      Finding("no-gpu", "")
          .fix(Fix{"", {set_variable_command(session.shell, name, value, old)}, {{name, value}}})};
  return join(output::redacted(report).findings.at(0).fixes.at(0).commands, "\n");
}

TEST_CASE("in real shells, a redacted fix sets the exact value") {
  const TempDir dir;
  for (const std::string& program : words_of("bash dash zsh fish tcsh")) {
    const Shell shell = shell_of_program(program).value();
    const std::string path = program_path(program);
    for (const std::string& home : {dir.folder("zelda"), dir.folder("zelda o'k\\\xff!")}) {
      const auto run = [&](const std::string& name, const std::string& old,
                           const std::string& value) {
        INFO(program, ": ", value);
        const std::string commands =
            redacted_commands({.user = "zelda", .home = home, .shell = shell}, name, old, value);
        for (const char* hidden : {"zelda", "quoll", "hunter2"}) CHECK_LACKS(commands, hidden);
        // Under root, fish starts with a USER of its own.
        const std::string script = dir.file(
            "fix", formatted("{}\n{}\n/usr/bin/printenv {}\n",
                             set_variable_command(shell, "USER", "zelda"), commands, name));
        const Variables variables{
            {"PATH", "/usr/bin:/bin"}, {"HOME", home}, {"LANG", "C.UTF-8"}, {name, old}};
        CHECK(run_program({path, script}, variables).output == value + "\n");
      };
      run("V", "/stubs",
          formatted("/opt/it's:{0}/lib:/a\\b $x\t\xfe:/scratch/zelda/x y:{0}", home));
      run("V", "/home/quoll/lib", home + "/lib:/home/quoll/lib");
      if (shell == Shell::csh) continue;
      run("MY_PATH", home + "/it's:/home/quoll/lib:/a b", "/home/quoll/lib:/a b");
      run("MY_FLAGS", "-arch=sm_20 -DTOKEN=hunter2 -O2", "-DTOKEN=hunter2 -O2");
    }
  }
}

TEST_CASE("in PowerShell, a redacted fix sets the exact value") {
  const std::string home = R"(C:\Users\Zelda O'K)";
  const std::string value = R"(C:\it's $x `y;)" + home + R"(\bin;D:\zelda\a)";
  const std::string commands = redacted_commands(
      {.user = "zelda", .home = home, .shell = Shell::powershell}, "V", "", value);
  CHECK_LACKS(lowercase(commands), "zelda");
  const Outcome outcome = run_powershell(
      formatted("{}\n$env:USERNAME = 'zelda'\n{}\n$env:V\n",
                set_variable_command(Shell::powershell, "USERPROFILE", home), commands));
  CHECK(outcome.output == value + "\n");
}

}  // namespace
}  // namespace doctor::testing
