#include "os/files.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

Strings manual_pages() {
  Strings pages = os::real_files().matching(source_path("docs"), "*.md");
  pages.push_back(source_path("README.md"));
  return pages;
}

TEST_CASE("each command in the docs runs, unless it says what it needs") {
  const TempDir dir;
  dir.file("train.log", "CUDA error: no kernel image is available for execution on the device\n");
  dir.file("ticket.txt", "nvcc: command not found\n");
  const Variables variables = fake_gpu() + Variables{{"PATH", build_path("") + ":/usr/bin:/bin"}};
  int commands = 0;
  for (const std::string& page : manual_pages()) {
    const std::string text = file_text(page);
    for (std::string_view rest = after(text, "```sh\n"); !rest.empty();
         rest = after(rest, "```sh\n")) {
      for (const auto line : lines_of(before(rest, "```"))) {
        // CI itself runs ./dev.
        if (contains(line, "# needs") || line.starts_with("./dev ")) continue;
        const Outcome outcome = run_in_bash(formatted("cd {}\n{}", dir.path(), line), variables);
        CHECK_MESSAGE((outcome.code <= 1 && outcome.errors.empty()),
                      formatted("{}: {}", line, outcome.errors));
        ++commands;
      }
    }
  }
  CHECK(commands > 10);
}

TEST_CASE("the options, ./dev commands and pages that the docs name exist") {
  const std::string usage = file_text(source_path("docs/reference/commands.md"));
  const std::string dev_usage =
      run_program({source_path("dev"), "help"}, {{"PATH", "/usr/bin:/bin"}, {"HOME", "/"}}).output;
  for (const std::string& page : manual_pages()) {
    INFO(page);
    const std::string text = file_text(page);
    for (std::string_view rest = after(text, "`cuda-doctor "); !rest.empty();
         rest = after(rest, "`cuda-doctor ")) {
      for (const std::string& word : words_of(before(rest, "`"))) {
        if (word.starts_with("--")) CHECK_CONTAINS(usage, word);
      }
    }
    for (std::string_view rest = after(text, "`./dev "); !rest.empty();
         rest = after(rest, "`./dev ")) {
      CHECK_CONTAINS(dev_usage + "./dev help", "./dev " + words_of(before(rest, "`")).at(0));
    }
    for (std::string_view rest = after(text, "]("); !rest.empty(); rest = after(rest, "](")) {
      const std::string target(before(before(rest, ")"), "#"));
      if (!contains(target, " ")) {
        CHECK_MESSAGE(os::real_files().exists(path::join(path::parent(page), target)), target);
      }
    }
  }
}

TEST_CASE("the man page formats without a warning") {
  const std::string groff = program_path("groff");
  const Outcome outcome = run_program(
      {groff, "-man", "-ww", "-Tascii", "-P-cbou", source_path("packaging/man/cuda-doctor.1")});
  CHECK(outcome.errors.empty());
  CHECK_CONTAINS(outcome.output, "driver-stub-loaded");
}

// The completions of the line's last word. zsh's own matching needs a terminal, so two functions
// stand in for it.
std::string completions(const std::string& shell, const std::string& line) {
  const std::string script = source_path("packaging/completions/cuda-doctor." + path::name(shell));
  const std::map<std::string, std::string> code{
      {"bash",
       "source {0}; COMP_WORDS=({1}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _cuda_doctor; echo "
       "${{COMPREPLY[*]}}"},
      {"zsh",
       "compset() {{ PREFIX=${{PREFIX##*,}} }}; compadd() {{ echo ${{(M)@:#$PREFIX*}} }}; "
       "words=({1}); CURRENT=$#words; PREFIX=$words[-1]; () {{ source {0} }}"},
      {"fish", "source {0}; complete -C '{1}'"}};
  const TempDir home;
  return run_program(
             {shell, "-c", formatted(fmt::runtime(code.at(path::name(shell))), script, line)},
             {{"PATH", "/usr/bin:/bin"}, {"HOME", home.path()}})
      .output;
}

TEST_CASE("real shells complete commands, options, and the ids of checks and causes") {
  for (const std::string& name : words_of("bash zsh fish")) {
    const std::string shell = program_path(name);
    INFO(name);
    CHECK_CONTAINS(completions(shell, "cuda-doctor val"), "validate");
    CHECK_CONTAINS(completions(shell, "cuda-doctor --skip toolkit,driver.i"), "driver.init");
    CHECK_CONTAINS(completions(shell, "cuda-doctor explain --cause driver-st"),
                   "driver-stub-loaded");
    CHECK_CONTAINS(completions(shell, "cuda-doctor fleet su"), "summarize");
    CHECK_CONTAINS(completions(shell, "cuda-doctor fleet run --via cl"), "clush");
    CHECK_CONTAINS(completions(shell, "cuda-doctor list ca"), "causes");
    CHECK_LACKS(completions(shell, "cuda-doctor diff --l"), "--level");
  }
}

}  // namespace
}  // namespace doctor::testing
