#include "probes/children.hpp"

#include "os/system.hpp"
#include "util/path.hpp"

namespace doctor::probes {

void set_temp_folder(os::Environment& environment, const std::string& folder) {
  if (!os::on_windows) return environment.set("TMPDIR", folder);
  environment.set("TEMP", folder);
  environment.set("TMP", folder);
}

os::Environment child_environment(const Context& context, const SearchPaths& paths) {
  os::Environment environment = context.environment;
  environment.set("PATH", paths.short_path);
  environment.set("LD_LIBRARY_PATH", paths.short_library_path);
  environment.set("LC_ALL", "C");
  // The user's JIT cache would be written to, and would hide a JIT that is broken.
  environment.set("CUDA_CACHE_DISABLE", "1");
  environment.set("CUDA_CACHE_PATH", os::on_windows ? "NUL" : "/dev/null");
  environment.set("CUDA_ENABLE_COREDUMP_ON_EXCEPTION", std::nullopt);
  environment.set("CCACHE_DISABLE", "1");
  if (os::on_windows) {
    environment.set("VSLANG", "1033");
    // vcvars64.bat, which nvcc runs too, would report its use to Microsoft.
    environment.set("VSCMD_SKIP_SENDTELEMETRY", "1");
  }
  return environment;
}

os::Environment compiler_environment(const Context& context, const SearchPaths& paths,
                                     const TempFolder& temp) {
  os::Environment environment = child_environment(context, paths);
  if (!temp.scratch.empty()) set_temp_folder(environment, temp.scratch);
  return environment;
}

ProgramResult run_program(const os::Command& command, const Deadline& deadline,
                          const std::string& scratch) {
  constexpr std::size_t recorded_output = 8000;
  const os::Completed completed = os::run(command, deadline);
  const auto tidied = [&](const std::string& text) {
    return replace_all(text, path::join(scratch, ""), "");
  };
  Strings words;
  for (const std::string& argument : command.arguments) {
    words.push_back(shell_word(os::on_windows ? Shell::cmd : Shell::bash, tidied(argument)));
  }
  return {join(words, " "), completed.exit.succeeded(), completed.exit.timed_out,
          completed.exit.str(),
          shortened(trim(tidied(completed.output + completed.errors)), recorded_output)};
}

Observed<std::string> ask_system_tool(const Context& context, const SearchPaths& paths,
                                      Strings arguments) {
  std::string& program = arguments.front();
  program = context.files.find_program(program, {"/usr/bin", "/usr/sbin", "/bin", "/sbin"});
  if (program.empty()) return Missing{Reason::absent, "it is not installed"};
  const auto [exit, output, errors] = os::run({arguments, child_environment(context, paths)},
                                              context.deadline.at_most(Milliseconds(5000)));
  if (exit.succeeded()) return std::string(trim(output));
  return Missing{exit.timed_out ? Reason::timed_out : Reason::failed,
                 "it ended with " + exit.str()};
}

}  // namespace doctor::probes
